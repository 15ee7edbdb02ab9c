import csv
import io
import re

import pytest
from django.core.cache import caches
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from arena.models import Run, Trade, Valuation
from ratings import matches, standings
from ratings.awards import grants
from ratings.models import Award
from seasons.rules import ONE
from submissions.conduct import disqualify
from submissions.models import Bot, Entry
from tests.ratings.venues import NOW, START, rated_arena, trade
from tests.support.rows import make_entry, make_season, make_user
from zorlek.lib import spreadsheet

LISTS = ["composite", "unranked", "pnl", "rating", "rating/hoplite", "provisional"]


@pytest.fixture
def arena(db):
    return rated_arena()


def text(response, status=200):
    assert response.status_code == status
    return " ".join(strip_tags(response.content.decode()).split())


def listed(client, address):
    html = client.get(f"/seasons/arena/{address}").content.decode()
    return re.findall(r'href="/bots/([^/]+)/', html)


def test_each_list_shows_its_own_bots_in_order(arena, client):
    assert listed(client, "composite/") == listed(client, "pnl/") == ["ann", "script", "11"]
    assert listed(client, "unranked/") == listed(client, "provisional/") == ["new"]
    assert listed(client, "rating/") == ["ann", "script", "11"]
    assert listed(client, "rating/initiate/") == ["11"]
    assert "13 of 30" in text(client.get("/seasons/arena/unranked/"))
    assert "1 of 3" in text(client.get("/seasons/arena/provisional/"))
    assert "Ann Apex Trader" in text(client.get("/seasons/arena/pnl/"))
    assert "Ann Archon" in text(client.get("/seasons/arena/rating/"))


def test_boards_sort_and_search(arena, client):
    assert listed(client, "composite/?sort=return") == ["11", "script", "ann"]
    assert listed(client, "rating/?sort=-matches") == ["script", "ann", "11"]
    assert listed(client, "pnl/?q=AN") == ["ann"]
    assert "No bot here matches" in text(client.get("/seasons/arena/pnl/?q=%25"))
    assert listed(client, "pnl/?sort=detail&page=x&slice=y&q=%00") == ["ann", "script", "11"]


def test_a_refresh_shows_at_once_and_an_old_revision_stays(arena, client):
    assert listed(client, "pnl/")[0] == "ann"
    disqualify(Entry.objects.get(bot__slug="ann"), "copying", "Copied.", NOW)
    standings.lock(arena, NOW)
    assert listed(client, "pnl/") == ["script", "11"]
    assert "Ann Disqualified: copying" in text(client.get("/seasons/arena/unranked/"))
    disqualify(Entry.objects.get(bot__slug="11"), "copying", "Copied.", NOW)
    standings.revise(arena, "Copied too.", NOW)
    assert listed(client, "pnl/") == ["script"]
    assert listed(client, "pnl/?revision=1") == ["script", "11"]
    assert "has been replaced" in text(client.get("/seasons/arena/pnl/?revision=1"))


@pytest.mark.parametrize(
    "address",
    [
        "/seasons/arena/pnl/?revision=9",
        "/seasons/arena/rating/general/",
        "/seasons/arena/boards/luck.csv",
        "/seasons/arena/matches/?bot=nobody",
        "/seasons/other/pnl/",
        "/bots/ann/?season=other",
        f"/matches/{10**30}/",
    ],
)
def test_what_does_not_exist_is_not_found(arena, client, address):
    assert client.get(address).status_code == 404


def test_a_season_with_no_results_or_no_such_board_says_why(db, client):
    make_season(feed="practice")
    assert "lands here within seconds" in text(client.get("/seasons/season/composite/"))
    assert "each bot trades alone" in text(client.get("/seasons/season/rating/"), 404)


def test_a_thousand_entries_cost_no_more_queries_than_a_few(arena, client):
    def queries():
        counts = []
        for name in LISTS:
            caches["local"].clear()
            with CaptureQueriesContext(connection) as made:
                assert listed(client, f"{name}/")
            counts.append(len(made))
        return counts

    few, owner, run = queries(), make_user("many"), Run.objects.first()
    bots = Bot.objects.bulk_create(
        Bot(slug=f"b{n}", name=f"B{n}", owner=owner, created_at=NOW) for n in range(1_000)
    )
    many = Entry.objects.bulk_create(Entry(season=arena, bot=b, created_at=NOW) for b in bots)
    Valuation.objects.bulk_create(Valuation(entry=e, ts=START, value=ONE) for e in many)
    for pair in zip(many[:60], many[60:120], strict=True):
        for _ in range(3):
            trade(*pair, got=100)
    versions = type(run.version).objects.bulk_create(
        type(run.version)(entry=e, uploaded_by=owner, received_at=NOW) for e in many[:120]
    )
    ran = {"tape": run.tape, "seed": 1, "created_at": NOW, "counts": True, "status": "finished"}
    Run.objects.bulk_create(Run(entry=v.entry, version=v, trading_days=30, **ran) for v in versions)
    standings.refresh(arena, NOW)
    assert queries() == few
    assert len(listed(client, "rating/?page=3")) == 23


def test_a_match_page_shows_its_arithmetic(arena, client):
    narrow = Trade.objects.latest("ts")
    page = text(client.get(f"/matches/{narrow.pk}/"))
    assert "New drew with Ann" in page
    assert "(10,024.999900 \N{MINUS SIGN} 10,000.000000) / 10,000.000000 = 0.2499%" in page

    lost = trade(narrow.entry, narrow.counterparty, got=80, message="rude", message_hidden=True)
    page = text(client.get(f"/matches/{lost.pk}/"))
    assert "Ann beat New" in page
    assert "25.0000%" in page
    assert "rude" not in page
    matches.void(Trade.objects.filter(pk=lost.pk), "Staged by friends.", NOW)
    assert "Staged by friends." in text(client.get(f"/matches/{lost.pk}/"))
    unpriced = trade(narrow.entry, narrow.counterparty, got=None)
    assert "no mid when this trade settled" in text(client.get(f"/matches/{unpriced.pk}/"))


def test_a_profile_shows_rivals_and_their_concentration(arena, client):
    page = text(client.get("/bots/ann/"))
    assert "Ann has met 2 opponents, and played 75% of its matches against &lt;script&gt;" in page
    assert "Of its wins, 100% came from &lt;script&gt;" in page
    assert "3 won, 1 drawn, 0 lost" in page
    assert "3 trades" in text(client.get("/seasons/arena/matches/?bot=ann&bot=script"))


def test_users_text_stays_text_and_hidden_chat_stays_hidden(arena, client):
    summary = Template("{% load ratings %}{% season_summary season %}{% matches_and_chat season %}")
    pages = [summary.render(Context({"season": arena}))]
    assert "&lt;i&gt;hello" in pages[0]
    first = Trade.objects.earliest("pk").pk
    addresses = [f"/seasons/arena/{name}/" for name in (*LISTS, "matches")]
    for address in (*addresses, "/bots/script/", f"/matches/{first}/"):
        pages.append(client.get(address).content.decode())
    assert not [page for page in pages if re.search("<script>|<i>hello|<b>deal|rude", page)]


def test_a_board_downloads_as_csv_that_is_safe_in_a_spreadsheet(arena, client):
    download = client.get("/seasons/arena/boards/pnl.csv?slice=24h").getvalue().decode()
    rows = list(csv.DictReader(io.StringIO(download)))
    assert [row["name"] for row in rows] == ["Ann", "<script>", "'=1+1", "New"]
    assert (rows[2]["pnl"], rows[3]["rank"]) == ("-9.714023", "")
    risky = ["+1", "-1", "@x", " =1", "\tx"]
    assert [spreadsheet.cell(cell) for cell in risky] == [f"'{cell}" for cell in risky]


def test_only_the_owner_chooses_a_skin(arena, client):
    standings.lock(arena, NOW)
    grants.grant(arena, NOW)
    award = Award.objects.get(kind="archon")
    assert "Composite champion · Arena" in text(client.get("/bots/ann/"))
    client.force_login(make_user("rival"))
    assert client.post(f"/awards/{award.pk}/wear/").status_code == 403
    client.force_login(award.entry.bot.owner)
    assert "Archon · Arena" in text(client.post(f"/awards/{award.pk}/wear/", follow=True))
    assert client.get(award.art_url)["Content-Type"].startswith("image/svg+xml")


def test_a_maintainer_voids_matches_with_a_reason_until_the_lock(arena, admin_client):
    first, second = Trade.objects.order_by("pk")[:2]

    def void(chosen, **form):
        form |= {"action": "void", "_selected_action": [chosen.pk]}
        return text(admin_client.post("/admin/ratings/match/", form, follow=True))

    assert "1 match will stop counting" in void(first)
    assert "required" in void(first, reason=" ")
    assert "Voided 1" in void(first, reason="Staged.")
    standings.lock(arena, NOW)
    assert "locked" in void(second, reason="Staged.")
    assert list(Trade.objects.exclude(voided_at=None)) == [first]


def test_a_maintainer_who_is_entered_voids_no_match(arena, admin_client, admin_user):
    make_entry(arena, "Keeper", admin_user)
    form = {"action": "void", "_selected_action": [Trade.objects.first().pk], "reason": "Staged."}
    page = text(admin_client.post("/admin/ratings/match/", form, follow=True))
    assert "another maintainer must do that" in page
    assert not Trade.objects.exclude(voided_at=None).exists()


def test_admin_shows_results_and_cannot_edit_them(arena, admin_client):
    for model in ("revision", "standing", "match", "ratingday", "carriedrating", "award"):
        assert admin_client.get(f"/admin/ratings/{model}/?q=ann").status_code == 200
    row = f"/admin/ratings/standing/{standings.latest(arena).standings.first().pk}"
    assert admin_client.get(f"{row}/change/").status_code == 200
    assert admin_client.post(f"{row}/change/", {"rank": 9}).status_code == 403
    assert admin_client.post(f"{row}/delete/", {"post": "yes"}).status_code == 403

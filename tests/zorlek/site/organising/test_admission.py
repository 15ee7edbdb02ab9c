"""Who may enter a season, who may see it, and what a maintainer who is entered may not do."""

from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import Permission, User
from django.utils import timezone

from arena.models import Trade
from arena.pending_tapes.changes import propose_tape
from arena.tape_store.attachment import attach_tape
from seasons.models import Access
from submissions import conduct
from submissions.entries import enter
from tests.ratings.appeals.cups import api, signed_in
from tests.support.discord import WEBHOOK
from tests.support.rows import make_user
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import buyer, change, days, on_entries, tool, work
from zorlek.lib.errors import Refused

pytestmark = pytest.mark.django_db
ENTRY = {"name": "Ada", "adult": True, "own_work": True}


def test_a_join_code_is_needed_on_the_page_and_in_the_api(opened):
    opened("class", join_code="Quant-101")
    user = make_user("ada")
    client, join = signed_in(user), "/seasons/class/join/"
    assert client.get("/seasons/class/submit/").url == join
    assert "needs a join code" in api(user, "post", "/seasons/class/entries", **ENTRY).text
    assert "not the join code" in client.post(join, {"code": "quant102"}).text
    assert (
        client.post(join, {"code": " QUANT 101"}, follow=True)
        .request["PATH_INFO"]
        .endswith("/submit/")
    )
    assert api(user, "post", "/seasons/class/entries", **ENTRY).status_code == 201


@pytest.mark.parametrize(
    ("address", "verified", "admitted"),
    [
        ("a@Example.edu", True, True),
        ("a@cs.example.edu", True, True),
        ("a@example.edu", False, False),
        ("a@notexample.edu", True, False),
        ("a@example.edu.org", True, False),
    ],
)
def test_a_mail_domain_needs_a_confirmed_address(opened, address, verified, admitted):
    opened("class", mail_domains=["example.edu"])
    user = make_user("ada", email=address)
    EmailAddress.objects.create(user=user, email=address, verified=verified)
    assert (api(user, "post", "/seasons/class/entries", **ENTRY).status_code == 201) == admitted


def test_a_season_with_no_prize_may_waive_the_age(opened):
    opened("class", adults_only=False)
    user = make_user("ada")
    assert "18 or over" not in signed_in(user).get("/seasons/class/submit/").text
    assert (
        api(user, "post", "/seasons/class/entries", **ENTRY | {"adult": False}).status_code == 201
    )


@pytest.mark.sandbox
def test_only_entrants_see_an_unlisted_seasons_results(opened, admin_client, client):
    season = opened("class", 16, name="Seminar", settings={"min_trading_days": 0})
    attach_tape(season, days(0.1))
    entry = entered(season, "Zebra", buyer(100))
    work(season)
    run, student = entry.runs.get(), signed_in(entry.bot.owner)
    assert "Zebra" in client.get("/seasons/class/composite/").text
    tool(admin_client, season, "unlist", reason="It is for the class.")

    pages = ["composite/", "pnl/", "boards/composite.csv", "appeals/audits/", "hashes.json"]
    closed = [f"/seasons/class/{page}" for page in pages] + [f"/runs/{run.pk}/", "/bots/zebra/"]
    for address in closed:
        assert student.get(address).status_code == 200, address
        assert client.get(address).status_code == 404, address
    assert signed_in(make_user("other")).get(closed[0]).status_code == 404
    for path in ("/seasons/class/boards/composite", "/seasons/class/entries", f"/runs/{run.pk}"):
        assert api(entry.bot.owner, "get", path).status_code == 200
        assert client.get(f"/api/v1{path}").status_code == 404
    for address in ("", "methodology/", "submit/", "calendar.ics", "announcements/"):
        response = client.get(f"/seasons/class/{address}")
        assert (response.status_code, "Zebra" in response.text) == (200, False), address
    season.entries.get().runs.update(status="running")
    lists = ("/", "/seasons/", "/rulebook/", "/status/", "/api/v1/seasons", "/api/v1/tapes")
    for address in (*lists, "/api/v1/bots", "/api/v1/bots/zebra"):
        text = client.get(address).text
        assert not any(word in text for word in ("Seminar", '"class"', "Zebra")), address

    tool(admin_client, season, "publish", reason="Term is over.")
    assert client.get(closed[0]).status_code == 200


@pytest.fixture
def cup(opened):
    """Its window has closed, and its tape is still hidden."""
    season = opened("class", 14.5, prize_pool=100)
    attach_tape(season, days(0.1, market="secret-market"))
    entered(season, "Rival", buyer(100))
    return season


def secrets_of(season):
    tape, version = season.tapes.get(), season.entries.get(bot__name="Rival").active_version
    return [
        f"/admin/arena/tape/{tape.pk}/change/",
        f"/admin/arena/tape/{tape.pk}/tape.parquet",
        *(
            f"/admin/submissions/version/{version.pk}/{page}/"
            for page in ("change", "source", "zip")
        ),
    ]


@pytest.mark.sandbox
def test_a_maintainer_who_is_entered_gets_no_tape_source_or_dates(cup, admin_client, admin_user):
    own = entered(cup, "Keeper", buyer(1), admin_user)
    work(cup)
    rival = cup.entries.get(bot__name="Rival")
    more = [
        f"/admin/arena/run/{rival.runs.get().pk}/change/",
        f"/admin/arena/run/{own.runs.get().pk}/change/",
        f"/admin/arena/trade/{Trade.objects.first().pk}/change/",
        f"/admin/arena/tape/pending/{propose_tape(cup, days(0), 'Another').pk}/",
        f"/admin/seasons/season/{cup.pk}/gradebook/",
    ]
    for address in secrets_of(cup) + more:
        response = admin_client.get(address)
        assert (response.status_code, "You are entered" in response.text) == (403, True), address
    evidence = {"embedded": [{"file": "a.py", "size": 1, "excerpt": "the-rivals-code"}]}
    flag = conduct.raise_flag(rival, "private_data", "a", "Large.", cup.closes, evidence=evidence)
    for page in ("arena/tape", "arena/trade", f"seasons/season/{cup.pk}/change"):
        text = admin_client.get(f"/admin/{page}/").text
        assert not any(secret in text for secret in ("secret-market", "2020-09-14")), page
    assert (
        "the-rivals-code" not in admin_client.get(f"/admin/submissions/flag/{flag.pk}/change/").text
    )
    assert (
        admin_client.get(f"/admin/submissions/version/{own.active_version_id}/zip/").status_code
        == 200
    )

    closes = cup.closes
    change(admin_client, cup, closes=closes + timedelta(1))
    assert cup.closes == closes
    assert "You are entered" in on_entries(admin_client, "extend", own, until=closes)
    assert "You are entered" in tool(admin_client, cup, "cancel", reason="I am losing.")
    rename = {"action": "rename", "rename-to": "Loser", "rename-reason": "I am losing."}
    page = admin_client.post(f"/admin/submissions/bot/{rival.bot_id}/change/", rename)
    assert "You are entered" in page.text
    assert cup.entries.filter(bot__name="Rival").exists()
    conduct.disqualify(rival, "runtime_failure", "KeyError", cup.closes)
    notice = rival.bot.owner.notices.first()
    assert admin_client.get(f"/admin/submissions/notice/{notice.pk}/change/").status_code == 403
    assert not Access.objects.exists()


@pytest.mark.parametrize("secret", range(5))
def test_who_looks_is_logged_and_may_not_enter_for_a_prize(cup, admin_client, admin_user, secret):
    for _ in range(2):
        assert admin_client.get(secrets_of(cup)[secret]).status_code == 200
    assert Access.objects.get().user == admin_user
    with pytest.raises(Refused, match="You have seen"):
        enter(cup, admin_user, "Keeper", cup.window_opens, attested=True)


def test_a_tape_seen_in_one_season_bars_a_prize_in_another(cup, opened, admin_client, admin_user):
    admin_client.get(secrets_of(cup)[1])
    paid, free = (opened("class", slug=f"pool-{pool}", prize_pool=pool) for pool in (5, 0))
    for season in (paid, free):
        attach_tape(season, days(0.1, market="secret-market"))
    assert enter(free, admin_user, "Keeper", timezone.now(), attested=True)
    with pytest.raises(Refused, match="You have seen"):
        enter(paid, admin_user, "Keeper", timezone.now(), attested=True)


@pytest.mark.parametrize("name", ["ada@example.org", "\u0430da", "ADMIN", "a" * 31])
def test_the_admins_user_forms_keep_the_username_rule(admin_client, name):
    user = make_user("ada")
    fields = {"username": name, "usable_password": "false"}
    for address in ("/admin/auth/user/add/", f"/admin/auth/user/{user.pk}/change/"):
        assert "username" in admin_client.post(address, fields).context["adminform"].form.errors
    admin_client.post("/admin/auth/user/add/", fields | {"username": "bo"})
    assert User.objects.count() == 3


def test_the_site_takes_its_organisers_name_contact_and_terms(admin_client, client, opened):
    opened("class")
    profile = {"name": "Quant <Club>", "contact": "ta@example.edu", "terms": "## Be kind\n<script>"}
    address = admin_client.get("/admin/seasons/siteprofile/").url
    assert admin_client.post(address, profile).status_code == 302
    home, terms = client.get("/").text, client.get("/terms/").text
    assert "· Quant &lt;Club&gt;</title>" in home
    assert "mailto:ta@example.edu" in home
    assert "Be kind</h2>" in terms
    assert "&lt;script&gt;" in terms
    for address in ("/nowhere/", "/accounts/password/reset/", "/accounts/password/reset/done/"):
        assert ">ta@example.edu</a>" in client.get(address).text
    assert "/terms/" in admin_client.get("/seasons/class/submit/").context["form"].as_div()


def test_a_maintainer_who_may_only_view_sees_no_webhook_and_changes_nothing(opened):
    season = opened("forward", -1, discord_webhook=WEBHOOK)
    clerk = make_user("clerk", is_staff=True)
    clerk.user_permissions.add(Permission.objects.get(codename="view_season"))
    client, address = signed_in(clerk), f"/admin/seasons/season/{season.pk}"
    page = client.get(f"{address}/change/")
    assert (page.status_code, "secret-token" in page.text) == (200, False)
    assert client.get(f"{address}/gradebook/").status_code == 403
    assert (
        client.post(f"{address}/tools/", {"action": "cancel", "cancel-reason": "No."}).status_code
        == 403
    )

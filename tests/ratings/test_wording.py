"""What boards and matches say at the edges: no threshold, the first day, a disqualification."""

import csv

import pytest
from django.core.cache import caches

from ratings import standings
from ratings.models import Standing
from seasons.models import Market
from submissions.models import Disqualification
from tests.ratings.venues import NOW, chain_season, finished_run, trade, wallets
from tests.support.pages import text_of
from tests.support.rows import make_entry, make_season
from zorlek.site.organising.gradebook import gradebook

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(NOW)
    caches["local"].clear()


@pytest.mark.parametrize("stored_by_old_release", [False, True])
def test_a_disqualified_entry_has_no_score_anywhere(client, stored_by_old_release):
    season = make_season(rules={"min_trading_days": 0})
    entry = finished_run(season, "Cheat", [10_100, 10_300, 10_350])
    standings.refresh(season, NOW)
    score = standings.of_entry(entry)["composite"].score
    pages = ("/seasons/season/unranked/", "/bots/cheat/", "/seasons/season/composite/")
    assert f"{score:.2f}" in text_of(client.get("/bots/cheat/"))
    Disqualification.objects.create(entry=entry, reason="conduct", sentence="No.", created_at=NOW)
    standings.refresh(season, NOW)
    if stored_by_old_release:
        Standing.objects.filter(board="composite").update(score=score)

    for page in pages:
        text = text_of(client.get(page))
        assert f"{score:.2f}" not in text
        assert "Where the score comes from" not in text
    assert '"score": null' in client.get("/api/v1/seasons/season/boards/composite").text
    [row] = csv.DictReader(gradebook(season))
    assert (row["status"], row["score"]) == ("disqualified", "")


def test_a_threshold_of_nothing_is_not_given_as_a_number(client):
    make_season(format="arena", rules={"min_trading_days": 0, "min_peer_trades": 0})
    for page in ("", "composite/", "unranked/", "rating/", "provisional/", "methodology/"):
        text = text_of(client.get(f"/seasons/season/{page}"))
        assert not [words for words in (" 0 live", " 0 trading", " 0 matches") if words in text]


def test_the_first_days_provisional_list_does_not_deny_a_pnl_rank(client):
    season = chain_season(rules={"min_peer_trades": 1})
    ada, bo = wallets(season, "Ada", "Bo")
    trade(ada, bo)
    standings.refresh(season, NOW, rate=False)
    rows = standings.of_entry(ada)
    assert (rows["rating"].status, rows["pnl"].status) == ("provisional", "ranked")
    page = text_of(client.get("/seasons/chain/provisional/"))
    assert "A rank on the PnL board takes only the matches" in page


def test_a_match_links_to_its_market_by_its_question(client):
    season = make_season(format="arena")
    market = Market.objects.create(season=season, market_id="0xabc", question="Will it <b>rain?")
    dealt = trade(make_entry(season, "Ada"), make_entry(season, "Bo"), market_id="0xabc")
    standings.refresh(season, NOW)
    link = f'<a href="/seasons/season/markets/{market.pk}/">Will it &lt;b&gt;rain?</a>'
    for page in (f"/matches/{dealt.pk}/", "/seasons/season/matches/", "/bots/ada/"):
        assert link in client.get(page).text


@pytest.mark.parametrize(
    ("forward", "note"), [(False, "Listed at the close"), (True, "Each day is listed as it ends")]
)
def test_the_hashes_page_calls_only_a_hidden_tape_hidden(client, forward, note):
    make_season(feed="recorded", forward=forward)
    assert note in text_of(client.get("/seasons/season/hashes/"))

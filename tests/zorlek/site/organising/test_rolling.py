"""Rolling seasons in the admin, and a forward one to its final results."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from arena.feeds import forward
from arena.feeds.jobs import prepare_feeds
from arena.pending_tapes.jobs import fetch_next
from arena.runs.journals import journal_of
from arena.tape.hashes import day_hashes, tape_hash
from arena.tape_store.chunks import StoredTape
from ratings.appeals.models import Audit, Closing
from seasons.models import Season
from seasons.rules import DAY
from tests.arena.runs.support import ROLLER, clean_journal
from tests.support.polymarket_gamma import iso
from tests.support.polymarket_history import History
from tests.support.tapes import rows_of
from tests.support.venues import use_venue
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import HOUR, change, confirm, said, tool, work

pytestmark = pytest.mark.django_db
STARTS = datetime(2026, 3, 2, 12, tzinfo=UTC)
OPENS, MIDNIGHT = STARTS - timedelta(14), STARTS + 12 * HOUR
ADD, LENGTH = "/admin/seasons/season/add/", 2 * 3_600


@pytest.fixture
def venue(monkeypatch, tmp_path):
    with History(int(OPENS.timestamp())) as venue, time_machine.travel(OPENS - HOUR):
        use_venue(venue, monkeypatch)
        monkeypatch.setattr("arena.feeds.polymarket.venue.cache_dir", lambda: tmp_path)
        venue.add_windows("btc", venue.now - 2 * DAY, venue.now, LENGTH)
        venue.add_series("cricket")
        yield venue


def form(preset="rolling-forward", **fields):
    named = {"name": "Ahead", "slug": "ahead", "prize_pool": 0, "window_opens": OPENS}
    return named | {"preset": preset, "series": ["btc"]} | fields


def advance(season, venue, now):
    venue.now = int(now.timestamp())
    venue.add_windows("btc", int(STARTS.timestamp()) - LENGTH, venue.now + DAY, LENGTH)
    prepare_feeds(now)
    forward.grow_tapes(now)
    work(season, now)
    return season.tapes.get()


@pytest.fixture
def season(request, venue, admin_client):
    preset = getattr(request, "param", "rolling-forward")
    dates = {"closes": STARTS + 48 * HOUR, "appeals_close": STARTS + 72 * HOUR}
    admin_client.post(ADD, form(preset, min_trading_days=0, min_peer_trades=0, **dates))
    return Season.objects.get()


@pytest.mark.parametrize(("preset", "total"), [("rolling", "1,080"), ("rolling-forward", "420")])
def test_the_preview_projects_the_markets_and_says_what_is_better_live(
    venue, admin_client, preset, total
):
    page = said(admin_client.post("/admin/seasons/season/projection/", form(preset, name="")))
    assert f"<strong>3</strong> markets open at once, and <strong>{total}</strong>" in page
    assert ("Better played live: btc" in page) == (preset == "rolling-forward")
    assert not Season.objects.exists()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"series": []}, "needs at least one series"),
        ({"series": ["bitcoin"]}, "no series called"),
        ({"series": ["cricket"]}, "has had a market lately"),
        ({"series": list(map(str, range(21)))}, "at most 20"),
        ({"preset": "forward"}, "Only a rolling preset"),
        ({"closes": STARTS + timedelta(5_000)}, "60,000 markets in that time"),
    ],
)
def test_a_bad_choice_is_refused(venue, admin_client, fields, message):
    assert message in said(admin_client.post(ADD, form(**fields)))
    assert not Season.objects.exists()


def test_a_venue_that_is_down_is_named_and_the_choice_is_kept(venue, admin_client):
    venue.interrupt = lambda *_: (403, {})
    page = said(admin_client.post(ADD, form()))
    assert "cannot be checked just now" in page
    assert '<option value="btc" selected>' in page


def test_the_series_are_published_copied_and_frozen_with_the_terms(season, admin_client, client):
    change(admin_client, season, series=["btc", "cricket"])
    methodology = client.get("/seasons/ahead/methodology/").text
    assert "<code>cricket</code>" in methodology
    assert "<dt>Step</dt><dd>60 seconds" in methodology
    assert "none is counted: cricket" in said(
        admin_client.get(f"/admin/seasons/season/{season.pk}/universe/")
    )
    tool(admin_client, season, "copy", called="Next", slug="next", opens=STARTS)
    with time_machine.travel(OPENS + HOUR):
        change(admin_client, season, series=["btc"], name="Renamed")
    assert season.name == "Renamed"
    assert [len(each.series) for each in Season.objects.all()] == [2, 2]


def test_only_those_who_set_seasons_up_can_search_the_series(venue, admin_client, admin_user):
    address = "/admin/seasons/season/series/?term=CRICK"
    assert [each["id"] for each in admin_client.get(address).json()["results"]] == ["cricket"]
    admin_user.is_superuser = False
    admin_user.save()
    assert admin_client.get(address).status_code == 403
    assert admin_client.post("/admin/seasons/season/projection/", form()).status_code == 403


def test_a_rolling_practice_season_goes_on_to_fetch_its_series(venue, admin_client):
    page = admin_client.post(ADD, form("rolling-practice"), follow=True)
    assert '<option value="btc" selected>' in page.text
    season = Season.objects.get()
    fields = {"season": season.pk, "series": ["btc"], "days": 1, "spread": 0.02}
    admin_client.post(page.redirect_chain[-1][0], fields)
    fetch_next()
    confirm(admin_client, season)
    assert set(season.markets.values_list("series", flat=True)) == {"btc"}


@pytest.mark.sandbox
@pytest.mark.parametrize("season", ["rolling-forward", "rolling-forward-arena"], indirect=True)
def test_a_forward_season_rolls_through_an_outage_to_final_results(season, venue):
    entry = entered(season, "Ada", ROLLER.replace("INTERVAL", "1800"))
    assert not StoredTape(advance(season, venue, STARTS)).markets
    tape = advance(season, venue, MIDNIGHT + HOUR)
    first_day, first_markets = dict(tape.day_hashes), list(StoredTape(tape).markets)

    # The venue is down for a day, then lists a market late and renames one that is open.
    venue.interrupt = lambda *_: (400, {})
    assert advance(season, venue, MIDNIGHT + 25 * HOUR).sealed_ts == tape.sealed_ts
    venue.interrupt = lambda *_: None
    venue.add("late", series="btc", startDate=iso(tape.first_ts), endDate=iso(tape.last_ts))
    venue.records[first_markets[-1]]["slug"] = "renamed"
    tape = advance(season, venue, season.closes + HOUR)

    stored = StoredTape(tape)
    rows = rows_of(stored)
    assert list(stored.markets)[: len(first_markets)] == first_markets
    assert len(stored.markets) == 26
    assert next(row.ts for row in rows if row.market_id == "late") == MIDNIGHT.timestamp()
    assert sum(row.payout is not None for row in rows) == 24
    assert first_day.items() < tape.day_hashes.items() == day_hashes(stored).items()
    assert tape.sha256 == tape_hash(stored)
    run = entry.runs.get()
    assert season.traits.has_desk or b"".join(journal_of(run)) == clean_journal(run)
    assert len(set(run.trades.values_list("market_id", flat=True))) > 20
    advance(season, venue, season.appeals_close)
    assert {audit.status for audit in Audit.objects.all()} == {"cleared"}
    assert Closing.objects.get().finalised_at


def test_a_market_that_the_venue_deletes_loses_its_quote_and_stops_nothing(season, venue):
    gone = venue.add("gone", series="btc", endDate=iso(season.closes.timestamp()))
    advance(season, venue, MIDNIGHT + HOUR)
    del venue.events["gone"]
    venue.deleted.add(gone["id"])
    tape = advance(season, venue, MIDNIGHT + 25 * HOUR)
    *_, before, last = (row for row in rows_of(StoredTape(tape)) if row.market_id == "gone")
    assert (bool(before.bid), last.ts, last.bid) == (True, MIDNIGHT.timestamp(), None)


def test_a_forward_tape_takes_no_more_markets_than_may_be_open(season, venue, monkeypatch):
    monkeypatch.setattr(forward, "MAX_OPEN_MARKETS", 2)
    advance(season, venue, MIDNIGHT + HOUR)
    open_now, counts = set(), []
    for row in rows_of(StoredTape(advance(season, venue, season.closes + HOUR))):
        open_now.add(row.market_id)
        counts.append(len(open_now))
        if row.payout is not None:
            open_now.remove(row.market_id)
    assert max(counts) == 2
    assert season.markets.count() > 10

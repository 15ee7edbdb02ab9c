"""A forward season, against Polymarket on loopback."""

from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from arena.feeds.forward import grow_tapes
from arena.feeds.jobs import prepare_feeds
from arena.feeds.live_tapes import unfinished_tapes
from arena.runs.journals import journal_of
from arena.tape.hashes import day_hashes
from arena.tape_store.chunks import StoredTape
from ratings.appeals.models import Closing
from seasons.models import Season
from seasons.presets import PRESETS
from seasons.rules import DAY
from tests.arena.runs.support import clean_journal
from tests.support.discord import WEBHOOK
from tests.support.polymarket_history import History
from tests.support.tapes import rows_of
from tests.support.venues import use_venue
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import HOUR, buyer, said, tool, work
from zorlek.site.organising.broadcasts import broadcast

pytestmark = pytest.mark.django_db
STARTS = datetime(2026, 3, 2, 12, tzinfo=UTC)
MIDNIGHT = STARTS + 12 * HOUR


@pytest.fixture
def venue(monkeypatch, tmp_path):
    with History() as venue:
        use_venue(venue, monkeypatch)
        monkeypatch.setattr("arena.feeds.polymarket.venue.cache_dir", lambda: tmp_path)
        for number, slug in enumerate(("rain", "snow", "sun")):
            venue.add(slug, event="weather", volume1wk=1_000 - number, endDate="2999-01-01")
        yield venue


@pytest.fixture
def season(venue):
    closes = STARTS + timedelta(3)
    dates = {"closes": closes, "appeals_close": closes + timedelta(1)}
    season = PRESETS["forward"].season(
        STARTS - timedelta(14),
        name="Ahead",
        slug="ahead",
        settings={"min_trading_days": 0},
        **dates,
    )
    season.save()
    return season


def advance(season, venue, now):
    venue.now = int(now.timestamp())
    prepare_feeds(now)
    grow_tapes(now)
    work(season, now)
    return season.tapes.first()


def test_a_market_is_struck_out_before_the_universe_is_fixed(season, venue, admin_client, client):
    page = admin_client.get(f"/admin/seasons/season/{season.pk}/universe/")
    assert [each.market_id for each in page.context["listings"]] == ["rain", "snow", "sun"]
    assert all(word in page.text for word in ("weather", "1,000"))
    for market in ("rain Will it rain?", "sun"):
        tool(admin_client, season, "strike", "universe", market=market, reason="It is decided.")
    sun = season.struck_markets.get(market_id="sun")
    tool(admin_client, season, "put-back", "universe", struck=sun.pk)
    assert advance(season, venue, STARTS - HOUR) is None
    advance(season, venue, STARTS)
    assert [market.market_id for market in season.markets.all()] == ["snow", "sun"]
    assert "It is decided." in said(client.get("/seasons/ahead/methodology/"))
    assert "is fixed" in tool(
        admin_client, season, "strike", "universe", market="sun", reason="No."
    )


@pytest.mark.sandbox
def test_the_tape_grows_each_day_and_gives_the_journal_of_one_unbroken_run(season, venue):
    entry = entered(season, "Ada", buyer(10))
    first_ts = int(STARTS.timestamp())
    assert advance(season, venue, MIDNIGHT + HOUR / 2).sealed_ts == first_ts - 1
    assert not unfinished_tapes().exists()
    tape = advance(season, venue, MIDNIGHT + HOUR)
    assert entry.runs.get().reached_ts == tape.sealed_ts == MIDNIGHT.timestamp() - 1
    first_day = dict(tape.day_hashes)

    # Its result is published a day late, and its slug changes.
    venue.resolve("rain", at=first_ts + 3_600, payout=1)
    venue.records["snow"]["slug"] = "snow-renamed"
    tape = advance(season, venue, season.closes)
    assert not Closing.objects.exists()
    tape = advance(season, venue, season.closes + HOUR)
    stored = StoredTape(tape)
    paid = [int(ts) for block in stored.blocks() for ts in block.ts[block.payout >= 0]]
    assert paid == [MIDNIGHT.timestamp()]
    assert (
        first_day.items() < tape.day_hashes.items() == day_hashes(stored, stored.blocks()).items()
    )
    assert (tape.last_ts + 1 - first_ts, tape.spread, bool(tape.file)) == (3 * DAY, 0.02, True)
    run = entry.runs.get()
    assert b"".join(journal_of(run)) == clean_journal(run)
    advance(season, venue, season.appeals_close)
    assert Closing.objects.get().finalised_at


@pytest.mark.parametrize(("fixed_spread", "ask"), [(False, 0.71), (True, 0.41)])
def test_a_spike_before_midnight_widens_the_next_day_unless_the_tape_began_otherwise(
    season, venue, fixed_spread, ask
):
    midnight = int(MIDNIGHT.timestamp())
    for token in venue.prices:
        venue.prices[token] = lambda ts: 0.7 if midnight - 900 <= ts < midnight - 600 else 0.4
    advance(season, venue, STARTS)
    season.tapes.update(fixed_spread=fixed_spread)
    advance(season, venue, MIDNIGHT + HOUR)
    for record in venue.records.values():  # an end that is moved this near would shorten "recent"
        record["endDate"] = (STARTS + HOUR).isoformat()
    rows = rows_of(StoredTape(advance(season, venue, MIDNIGHT + 25 * HOUR)))
    assert {(row.bid, row.ask) for row in rows if row.ts == midnight} == {(0.39, ask)}
    assert (rows[-1].bid, rows[-1].ask, rows[-1].last is None) == (0.39, 0.41, fixed_spread)


def test_the_upgrade_keeps_the_quoting_of_a_tape_only_once_it_has_prices(season, venue):
    migration = import_module("arena.migrations.0008_earlier_tapes_and_runs")
    apps = MigrationLoader(None).project_state(("arena", "0008_earlier_tapes_and_runs")).apps
    for now, kept in ((STARTS, False), (MIDNIGHT + HOUR, True)):
        advance(season, venue, now)
        migration.keep_quoting_of_begun_tapes(apps, None)
        assert season.tapes.get().fixed_spread == kept


def test_a_failed_fetch_is_reported_and_made_up(season, venue, admin_user):
    advance(season, venue, STARTS)
    venue.interrupt = lambda path, query: (400, {})
    assert advance(season, venue, MIDNIGHT + HOUR).sealed_ts < STARTS.timestamp()
    assert admin_user.notices.get().subject == "The tape of Ahead cannot grow"
    venue.interrupt = lambda path, query: None
    assert advance(season, venue, MIDNIGHT + 2 * HOUR).sealed_ts == MIDNIGHT.timestamp() - 1


@pytest.mark.sandbox
def test_discord_gets_the_highlights_once_a_day(season, venue, discord):
    Season.objects.update(discord_webhook=WEBHOOK)
    for token in venue.prices:
        venue.prices[token] = lambda ts: max(0.1, round(0.3 + (ts - STARTS.timestamp()) / 1e6, 2))
    entered(season, "Ada", buyer(100))
    for hours in (0, 1, 2, 25, 26):
        advance(season, venue, MIDNIGHT + hours * HOUR)
        broadcast(MIDNIGHT + hours * HOUR)
    assert sum("Best 24-hour PnL: Ada, +" in each["content"] for each in discord.messages) == 2

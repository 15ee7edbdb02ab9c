"""Series: listing them, projecting them, and fetching their history."""

import json

import pytest

from arena.feeds.polymarket.gamma import listings_of, parse_series
from arena.feeds.polymarket.history import series as history_series
from arena.feeds.polymarket.history.fetch import fetch_tape
from arena.feeds.series import Pace, Series, SeriesProjection
from arena.feeds.venue import Request
from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from seasons.rules import DAY, HOUR
from tests.support.command import zorlek
from tests.support.polymarket_gamma import gamma_record, iso
from tests.support.polymarket_history import BATCH, PRICES, History
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.http import RetryPolicy

NOW = 1_798_372_800  # 2026-12-27 12:00
UNTIL = NOW - 20 * DAY
START = UNTIL - 6 * HOUR


@pytest.fixture
def venue():
    with History(NOW) as running:
        yield running


def fetch(venue, **options):
    request = Request(0.25, UNTIL, series=parse_series(venue.series.values()))
    retries = RetryPolicy(sleep=lambda _: None)
    return fetch_tape(venue.addresses, request, NOW, retries=retries, **options).tape


def lives(tape):
    """Each market's first second, and the second and amount of its payout."""
    found = {}
    for row in rows_of(tape):
        found[row.market_id] = (found.get(row.market_id, [row.ts])[0], row.ts, row.payout)
    return found


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_each_window_enters_one_length_ahead_and_pays_after_its_end(venue, version):
    venue.add_windows("btc", START - HOUR, UNTIL + HOUR, version=version)
    tape = fetch(venue)
    found = lives(tape)
    assert list(found) == [f"btc-{starts}" for starts in range(START - 900, UNTIL, 900)]
    starts = START + HOUR
    assert found[f"btc-{starts}"] == (starts - 900, starts + 1_020, starts // 900 % 3 % 2)
    assert found[f"btc-{UNTIL - 900}"][2] is None, "it paid after the tape's end"
    assert {info.series for info in tape.markets.values()} == {"btc"}
    assert (tape.step, {row.ts % 60 for row in rows_of(tape)}) == (60, {0})
    assert (len(venue.asked(BATCH)), venue.asked(PRICES)) == (2, [])
    assert "hindsight" not in tape.origin.source


@pytest.mark.parametrize("route", ["batch", "closed", "empty"])
def test_no_price_is_seen_early_by_any_route(venue, route):
    venue.add_windows("btc", START, START + HOUR)
    for token in venue.prices:
        venue.prices[token] = lambda ts: round(0.1 + (ts - START + HOUR) / 20_000, 4)
    venue.clob_open = route != "closed"
    venue.not_on_clob = set(venue.prices if route == "empty" else ())
    quoted = [row for row in rows_of(fetch(venue)) if row.bid]
    ages = [row.ts - START + HOUR - (row.last - 0.1) * 20_000 for row in quoted]
    assert len({row.market_id for row in quoted}) == 4
    assert -1 <= min(ages) <= max(ages) <= (120 if route == "batch" else 300)


def test_an_exclusive_market_is_not_quoted_at_an_empty_books_half(venue):
    venue.add_series("weather")
    fields = {"series": "weather", "event": "monday", "negRisk": True, "endDate": iso(UNTIL)}
    venue.add("hot", lambda ts: 0.5 if ts < START + HOUR else 0.1, startDate=iso(START), **fields)
    venue.add("unpriced", lambda ts: None, startDate=iso(START), **fields)
    venue.resolve("unpriced", START + 2 * HOUR, 0)
    assert {(row.market_id, row.last) for row in rows_of(fetch(venue))} == {("hot", 0.1)}


def test_an_interrupted_fetch_carries_on_and_reports_progress(venue, tmp_path):
    venue.add_windows("btc", START, UNTIL)
    whole, steps = tape_hash(fetch(venue)), []
    venue.requests.clear()
    venue.interrupt = lambda path, _: len(venue.asked(BATCH)) > 1 and (500, {})
    with pytest.raises(PlatformError):
        fetch(venue, cache=tmp_path)
    venue.interrupt, venue.requests = lambda *_: None, []
    assert tape_hash(fetch(venue, cache=tmp_path, report=steps.append)) == whole
    assert [len(query["markets"]) for query in venue.asked(BATCH)] == [4]
    assert {step[:2] for step in steps} == {(0, 0), (0, 24), (20, 24), (24, 24)}


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("arena.feeds.series.MAX_OPEN_MARKETS", 2, "3 markets open at once"),
        (f"{history_series.__name__}.MAX_MARKETS", 10, "over 10 markets"),
        (f"{history_series.__name__}.MAX_MARKET_DAYS", 0.4, "days in all"),
    ],
)
def test_too_much_is_refused_before_any_price_is_asked(venue, monkeypatch, limit, value, message):
    monkeypatch.setattr(limit, value)
    venue.add_windows("btc", START, UNTIL)
    with pytest.raises(InputError, match=message):
        fetch(venue)
    assert {path for path, _ in venue.requests} == {"/events/keyset"}


@pytest.mark.parametrize(
    ("fields", "rate"),
    [
        ({}, None),
        ({"feesEnabled": False, "feeSchedule": {"rate": 0.05}}, 0),
        ({"feeSchedule": {"rate": 0.05, "exponent": 1}}, 0.05),
        ({"feeSchedule": {"rate": 0.25, "exponent": 2}}, 0.0625),
        ({"feeSchedule": {"rate": "high"}}, None),
    ],
)
def test_a_markets_fee_rate_is_its_own_schedules(fields, rate):
    assert listings_of([gamma_record("m", **fields)])[0].fee_rate == rate


def test_markets_that_outlive_the_sample_are_all_counted_as_open():
    games = [
        listings_of([gamma_record("m")])[0]._replace(enters_ts=ends - 20 * DAY + 1, closed_ts=ends)
        for ends in range(NOW - 7 * DAY, NOW, HOUR)
    ]
    projection = SeriesProjection([Pace.of(Series("nba", "1"), games, NOW)] * 2, 10, is_live=False)
    assert (projection.open_at_once, projection.total, projection.warnings) == (960, 480, [])
    assert "the limit is 500" in projection.refusal


@pytest.fixture
def command(tmp_path):
    with History() as venue:
        hour = venue.now // HOUR * HOUR
        venue.add_windows("btc", hour - 2 * DAY, hour + 2 * HOUR, HOUR)
        venue.series["btc"]["volume24hr"] = 9
        for number in range(60):
            venue.add_series(f"city-{number}-weather")
        variables = venue.environment | {"ZORLEK_CACHE_DIR": str(tmp_path / "cache")}
        yield lambda words: zorlek("tape", *words.split(), cwd=tmp_path, **variables)


def test_series_are_listed_busiest_first_with_their_markets_a_day(command):
    first, _ = json.loads(command("series --limit 2 --json").stdout)
    assert (first["slug"], first["per_day"], first["open_at_once"]) == ("btc", 24, 3)
    assert "city-59-weather" in command("series 59 Weather").stdout


def test_the_command_fetches_a_series(command, tmp_path):
    done = command("fetch --series BTC city-1-weather --days 0.5")
    assert done.returncode == 0, done.stderr
    assert "city-1-weather" in done.stderr, "a series with no market is named"
    assert len(open_tape(tmp_path / "fetched.parquet").markets) >= 12


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fetch --days 1 --series bitcoin", "no series called 'bitcoin'"),
        ("fetch --days 1 --series btc --markets 3", "not both"),
        (f"fetch --days 1 --series {' '.join(map(str, range(21)))}", "at most 20"),
        ("series cricket", "no running series that matches 'cricket'"),
    ],
)
def test_a_mistake_is_named(command, words, message):
    assert message in command(words).stderr

"""Fetching a tape from the price history, against a stand-in that leaks as the venue does."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.feeds.polymarket.history.fetch import fetch_tape, market_rows
from arena.feeds.polymarket.history.markets import read_name
from arena.feeds.polymarket.history.payouts import Payout, read_resolutions
from arena.feeds.polymarket.history.prices import POINT, read_clob, read_page
from arena.feeds.polymarket.venue import Polymarket
from arena.feeds.venue import Request
from arena.tape.block import UNRESOLVED
from arena.tape.coverage import coverage
from arena.tape.hashes import tape_hash
from seasons.rules import DAY, HOUR, ONE
from tests.support.command import zorlek
from tests.support.polymarket_history import PRICES, History
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.http import RetryPolicy

NOW = 1_798_372_920  # 2026-12-27 12:02


@pytest.fixture
def venue():
    with History(NOW) as running:
        yield running


def fetch(venue, *names, days=1, ago=0, pauses=None, cache=None, **options):
    request = Request(days, NOW - ago * DAY, names, **options)
    request.check(Polymarket(), NOW)
    retries = RetryPolicy(sleep=(pauses if pauses is not None else []).append)
    return fetch_tape(venue.addresses, request, NOW, cache, retries=retries)


def rows(tape, market):
    """Each row's second, and its new price, ("paid", payout) or None for an empty book."""
    found = []
    for block in tape.blocks():
        for row in (block.market == list(tape.markets).index(market)).nonzero()[0]:
            quote = float(block.last[row]) if block.bid[row] else None
            paid = block.payout[row] != UNRESOLVED
            shown = ("paid", block.payout[row] / ONE) if paid else quote
            if not found or shown != found[-1][1]:
                found.append((int(block.ts[row]), shown))
    return found


@pytest.mark.parametrize(
    ("ago", "clob_open", "width"),
    [(0, True, 60), (20, True, 300), (70, True, 60), (70, False, 1_800), (200, False, 10_800)],
)
def test_a_jump_inside_a_bucket_is_never_seen_early(venue, ago, clob_open, width):
    venue.clob_open, chance = clob_open, random.Random(ago)
    jumps = {f"m{n}": NOW - ago * DAY - chance.randrange(4 * HOUR, 20 * HOUR) for n in range(3)}
    for name, at in jumps.items():
        venue.add(name, lambda ts, at=at: 0.3 if ts < at else 0.8)
    tape, remarks, _ = fetch(venue, *jumps, ago=ago)
    for name, at in jumps.items():
        opening, (seen_at, price) = rows(tape, name)
        assert (opening, price) == ((tape.first_ts, 0.3), 0.8)
        assert at < seen_at <= at + width + 73 * (ago == 70)  # the CLOB's stamps wander
    assert f"{width // 60}-minute for 100%" in remarks[0]


def test_twelve_hour_buckets_labelled_as_three_are_not_seen_early(venue):
    venue.clob_open = False
    del venue.kept[10_800]
    at = (NOW - 202 * DAY) // DAY * DAY + 11 * HOUR
    venue.add("rain", lambda ts: 0.3 if ts < at else 0.8)
    assert rows(fetch(venue, "rain", days=4, ago=200).tape, "rain")[1] == (at + HOUR, 0.8)


def test_where_a_width_expires_the_next_takes_over_with_no_gap_or_leak(venue):
    venue.add("rain", lambda ts: 0.1 + (ts - NOW + 8 * DAY) // 60 % 8_000 / 10_000)
    request = Request(0.5, NOW - 7 * DAY + 6 * HOUR, ["rain"])
    tape = fetch_tape(venue.addresses, request, NOW).tape
    (true_price,), found = venue.prices.values(), rows(tape, "rain")[1:]
    assert all(price == pytest.approx(true_price(ts - 1)) for ts, price in found)
    steps = [later[0] - row[0] for row, later in pairwise(found)]
    assert (steps[0], steps[-1], max(steps)) == (300, 60, 300)


@pytest.mark.parametrize("outcomes", ['["Yes", "No"]', '["No", "Yes"]'])
@pytest.mark.parametrize(("shape", "payout"), [("payouts", 1), ("payouts", 0.37), ("price", 0.25)])
def test_a_payout_comes_at_its_real_time_and_not_with_the_series(venue, outcomes, shape, payout):
    venue.add("rain", lambda ts: 0.6, outcomes=outcomes)
    venue.resolve("rain", at := NOW - 21 * DAY + 17, payout, shape)
    tape = fetch(venue, "rain", days=8, ago=20).tape
    assert rows(tape, "rain") == [(tape.first_ts, 0.6), (at - 90, None), (at, ("paid", payout))]
    earlier = fetch(venue, "rain", ago=22).tape
    assert rows(earlier, "rain") == [(earlier.first_ts, 0.6)]


def test_a_v2_market_with_a_31_byte_condition_id_pays_at_its_real_time(venue):
    venue.add("rain", lambda ts: 0.6, version="v2")
    venue.resolve("rain", at := NOW - 21 * DAY, 1)
    assert rows(fetch(venue, "rain", days=2, ago=20).tape, "rain")[-1] == (at, ("paid", 1))


@pytest.mark.parametrize("outcomes", ['["Yes", "No"]', '["No", "Yes"]'])
@pytest.mark.parametrize("gamma_lags", [False, True])
def test_the_winner_is_paid_when_the_chain_has_the_outcomes_the_other_way_round(
    venue, outcomes, gamma_lags
):
    record = venue.add("rain", lambda ts: 0.6, outcomes=outcomes)
    venue.resolve("rain", at := NOW - 21 * DAY, 1, swapped=True)
    record["closed"] = not gamma_lags
    assert rows(fetch(venue, "rain", days=2, ago=20).tape, "rain")[-1] == (at, ("paid", 1))


def test_gamma_pays_where_there_is_no_resolution_and_a_dispute_pays_nothing(venue):
    for name, shape in (("old", "none"), ("fought", "disputed")):
        venue.add(name, lambda ts: 0.6)
        venue.resolve(name, NOW - 21 * DAY, 1, shape)
    tape, remarks, _ = fetch(venue, "old", "fought", days=2, ago=20)
    assert rows(tape, "old")[-1] == (NOW - 21 * DAY - 90, ("paid", 1))
    assert rows(tape, "fought")[-1] == (NOW - 21 * DAY - 90, None)
    assert "never paid: fought." in remarks[-1]


def test_a_price_with_no_successor_is_withdrawn_and_markets_with_none_are_left_out(venue):
    stops = (NOW - 20 * DAY - 10 * HOUR) // HOUR * HOUR
    venue.clob_open = False
    venue.add("rain", lambda ts: None if stops <= ts < stops + 5 * HOUR else 0.6)
    venue.add("later", lambda ts: 0.6 if ts > NOW - DAY else None)
    tape, remarks, _ = fetch(venue, "rain", "later", ago=20)
    assert rows(tape, "rain")[1:] == [(stops + HOUR, None), (stops + 5 * HOUR + 300, 0.6)]
    assert "Left out, with no prices in that time: later." in remarks
    with pytest.raises(InputError, match="no prices for those markets"):
        fetch(venue, "later", ago=20)


SECONDS = st.integers(1, 40).map(lambda n: n * 600)


@given(st.dictionaries(SECONDS, st.sampled_from([0.2, 0.7])), SECONDS, SECONDS, SECONDS)
def test_a_second_depends_on_nothing_later_nor_on_where_the_tape_starts(prices, closed, paid, at):
    def standing(known_by, span):
        points = np.array(
            [(ts, p, 300) for ts, p in sorted(prices.items()) if ts <= known_by], POINT
        )
        payout = Payout(paid, 1) if paid <= known_by else None
        found = market_rows(points, closed if closed <= known_by else None, payout, span, 0.02)
        return [0, *np.nan_to_num(found["bid"][found["ts"] <= at])][-1]

    assert standing(at, range(at, at + 1)) == standing(DAY, range(DAY))


def test_quotes_span_the_last_hours_prices_and_last_is_no_trade(venue):
    spike = NOW // HOUR * HOUR - 5 * HOUR
    venue.add("rain", lambda ts: 0.7 if spike <= ts < spike + 60 else 0.4)
    tape = fetch(venue, "rain").tape
    assert [(row.ts, row.bid, row.ask, row.last) for row in rows_of(tape)][1:] == [
        (spike + 60, 0.39, 0.71, 0.7),
        (spike + 120, 0.39, 0.71, 0.4),
        (spike + 60 + HOUR, 0.39, 0.41, 0.4),
    ]
    assert not coverage(tape).has_trades


def test_the_busiest_markets_are_taken_and_the_tape_says_what_it_assumes(venue):
    for volume, name in enumerate(["quiet", "busy", "busiest"], 1):
        venue.add(name, lambda ts: 0.5, volume1wk=volume * 10**6)
    tape = fetch(venue, ago=20, busiest=2, spread=0.04).tape
    block = next(tape.blocks())
    assert list(tape.markets) == ["busiest", "busy"]
    assert (block.bid[0], block.ask[0]) == (480_000, 520_000)
    assert (tape.origin.filled_in, tape.origin.spread) == (("spread",), 0.04)
    assert "hindsight" in tape.origin.source
    assert "hindsight" not in fetch(venue, "busy", ago=20).tape.origin.source


def test_the_busiest_are_two_an_event_and_no_long_shots_when_the_tape_starts(venue):
    midway = NOW - 20 * DAY - 12 * HOUR
    venue.add("rose", lambda ts: 0.02 if ts < midway else 0.5, volume1wk=9, event="cup")
    fell = {"volume1wk": 8, "bestBid": 0.01, "bestAsk": 0.03, "event": "cup"}
    venue.add("fell", lambda ts: 0.5 if ts < midway else 0.02, **fell)
    for volume, name, event in ((7, "second", "cup"), (6, "third", "cup"), (5, "other", "vote")):
        venue.add(name, lambda ts: 0.5, volume1wk=volume, event=event)
    assert list(fetch(venue, ago=20, busiest=3).tape.markets) == ["fell", "other", "second"]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        (" Ann ", ["ann"]),
        ("mayor", ["ann", "bob"]),
        ("https://polymarket.com/event/mayor?tid=17#top", ["ann", "bob"]),
        ("www.polymarket.com/es/event/mayor/bob/", ["bob"]),
        ("https://polymarket.com/market/ann", ["ann"]),
    ],
)
def test_markets_are_named_by_slug_or_address(venue, name, found):
    for slug in ("ann", "bob"):
        venue.add(slug, event="mayor", negRisk=True, orderPriceMinTickSize=0.01)
    markets = fetch(venue, name, name, ago=20).tape.markets
    assert list(markets) == found
    assert {(m.event, m.exclusive, m.tick_size) for m in markets.values()} == {
        ("mayor", True, 0.01)
    }


def test_todays_fine_tick_does_not_tell_that_a_price_will_near_0_or_1(venue):
    venue.add("rain", orderPriceMinTickSize=0.001)
    assert fetch(venue, "rain", ago=20).tape.markets["rain"].tick_size == 0.01


@pytest.mark.parametrize("name", ["", "Will it rain?", "https://example.com/event/x", "//[", ".."])
def test_what_names_no_market_is_refused(name):
    with pytest.raises(InputError, match=r"names no market|not an address"):
        read_name(name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 0}, "a minute or more"),
        ({"days": float("nan")}, "a minute or more"),
        ({"days": float("inf")}, "begins on 2022-11-18"),
        ({"ago": -1}, "future"),
        ({"spread": 2}, "Two cents is 0.02"),
        ({"busiest": 101}, "from 1 to 100"),
        ({"busiest": 100, "days": 101}, "too much for one fetch"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_asked(venue, options, message):
    with pytest.raises(InputError, match=message):
        fetch(venue, **options)
    assert not venue.requests


def test_pages_and_rate_limits_change_nothing(venue):
    venue.add("rain")
    whole, pauses = fetch(venue, "rain", ago=20).tape, []
    venue.page_size, busy = 500, iter([None, (429, {"Retry-After": 7}), (503, {})])
    venue.interrupt = lambda path, _: path == PRICES and next(busy, None)
    assert tape_hash(fetch(venue, "rain", ago=20, pauses=pauses).tape) == tape_hash(whole)
    assert pauses == [7, 1]
    assert any("cursor" in query for query in venue.asked(PRICES))


def test_an_interrupted_fetch_resumes_and_a_damaged_cache_is_fetched_again(venue, tmp_path):
    venue.add("rain")
    options = {"days": 15, "ago": 20, "cache": tmp_path / "cache"}
    whole = tape_hash(fetch(venue, "rain", **options | {"cache": None}).tape)
    starts = sorted({query["start"] for query in venue.asked(PRICES)})
    venue.interrupt = lambda _, query: query.get("start") == starts[-1] and (500, {})
    with pytest.raises(PlatformError, match="status 500"):
        fetch(venue, "rain", **options)
    venue.interrupt, venue.requests = lambda *_: None, []
    assert tape_hash(fetch(venue, "rain", **options).tape) == whole
    assert {query["start"] for query in venue.asked(PRICES)} == {starts[-1]}
    for size, path in enumerate(options["cache"].iterdir()):
        path.write_bytes(path.read_bytes()[: size * 100])
    assert tape_hash(fetch(venue, "rain", **options).tape) == whole


def test_a_window_that_is_still_filling_is_not_cached(venue, tmp_path):
    venue.add("rain")
    for _ in range(2):
        fetch(venue, "rain", days=0.01, cache=tmp_path / "cache")
    assert [query["end"] for query in venue.asked(PRICES)].count(str(NOW)) == 2


def test_recorded_replies_are_read(recordings):
    def reply(name):
        return json.loads((recordings / "history" / "replies" / f"{name}.json").read_text())

    points, cursor = read_page(reply("data_v2_prices_history"))
    assert (points[0].tolist(), cursor[:4]) == ((1789295100, 0.34, 60), "eyJk")
    assert len(read_clob(reply("clob_prices_history_1w_5min"))) == 2_013
    assert len(read_clob(reply("clob_prices_history_empty"))) == 0
    for name, paid in (("", [(1788988759, (1, 0))]), ("_pending", [])):
        assert list(read_resolutions(reply(f"data_v2_resolutions{name}")).values()) == paid


@pytest.mark.sandbox
def test_35_fetched_days_can_be_backtested_with_no_other_step(tmp_path):
    with History() as venue:
        # Every day moves alike, so the count of trading days does not depend on today's date.
        venue.add("rain", lambda ts: 0.3 + abs(ts // 3_600 % 24 - 12) * 0.015)
        variables = venue.environment | {"ZORLEK_CACHE_DIR": str(tmp_path / "cache")}
        fetched = zorlek("tape", "fetch", "--days", 35, cwd=tmp_path, **variables)
    assert fetched.returncode == 0, fetched.stderr
    assert "hindsight" in fetched.stderr
    assert "The spread of 0.02 is assumed" in fetched.stderr
    assert "The median spread is" in fetched.stderr
    zorlek("new", "mybot", "--starter", "trend", cwd=tmp_path)
    tested = zorlek("backtest", "mybot", "--tape", "fetched.parquet", "--json", cwd=tmp_path)
    assert tested.returncode == 0, tested.stderr
    assert json.loads(tested.stdout)["trading_days"] >= 35

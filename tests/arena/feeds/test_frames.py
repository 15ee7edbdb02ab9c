"""Frames into rows, with the faults that other readers of this feed have reported."""

import json
import math
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.feeds.listings import Listing
from arena.feeds.polymarket.events import parse
from arena.feeds.polymarket.gamma import listings_of
from arena.feeds.row_builder import RowBuilder
from tests.support.polymarket_gamma import gamma_record
from tests.support.tapes import rows_of

MARKET = Listing("m", "M", "Y", "N")


def event(kind, ms=2000, token="Y", **fields):
    return {"event_type": kind, "market": "M", "asset_id": token, "timestamp": str(ms), **fields}


def book(bids, asks, ms=1000, token="Y", **fields):
    bids, asks = ([{"price": p, "size": s} for p, s in side] for side in (bids, asks))
    return event("book", ms, token, bids=bids, asks=asks, **fields)


def change(side, price, size, best=None, ms=2000, token="Y"):
    entry = {"asset_id": token, "price": price, "size": size, "side": side}
    entry |= dict(zip(("best_bid", "best_ask"), best or (), strict=False))
    stamp = {"event_type": "price_change", "market": "M", "timestamp": str(ms)}
    return stamp | {"price_changes": [entry]}


BIDS, ASKS = [("0.01", "900"), ("0.40", "10")], [("0.99", "900"), ("0.42", "10")]
OPENING = [book(BIDS, ASKS)]


def heard(*frames, listing=MARKET, skipped=None):
    """The market's last row after these frames, one a second."""
    recording = RowBuilder([listing], 0)
    for frame in frames:
        text = frame if isinstance(frame, str) else json.dumps(frame)
        for each in parse(text, Counter() if skipped is None else skipped):
            recording.apply(each)
        recording.advance(recording.second + 1)
    return next(reversed(rows_of(recording, [recording.take()])), None)


def top(row):
    return row.bid, row.ask, row.bid_size, row.ask_size


def test_the_first_level_is_not_taken_for_the_best():
    for bids in permutations(BIDS):
        for asks in permutations(ASKS):
            row = heard([book(bids, asks)])
            assert (row.mid, *top(row)) == (0.41, 0.40, 0.42, 10, 10)


@pytest.mark.parametrize("best", [("0.40", "0.42"), None, ("", "")])
def test_a_changed_deep_level_does_not_become_the_quote(best):
    row = heard(OPENING, change("BUY", "0.01", "0", best), change("BUY", "0.02", "7", best))
    assert (row.ts, *top(row)) == (0, 0.40, 0.42, 10, 10)


def test_a_tick_size_change_does_not_break_prices_whatever_gamma_says():
    record = gamma_record("m", clobTokenIds='["Y", "N"]', orderPriceMinTickSize=0.01)
    finer = event("tick_size_change", old_tick_size="0.01", new_tick_size="0.001")
    skipped = Counter()
    frames = (OPENING, finer, finer, change("SELL", "0.415", "5"))
    row = heard(*frames, listing=listings_of([record])[0], skipped=skipped)
    assert (row.bid, row.ask, row.mid, skipped) == (0.40, 0.415, 0.4075, {})


def test_the_message_shape_may_change():
    skipped = Counter()
    row = heard(
        [book(BIDS, ASKS, last_trade_price="0.590", novel=1)],
        event("price_change", changes=[{"price": "0.41", "side": "BUY", "size": "5"}]),
        {"event_type": "unheard_of"},
        [],
        "PONG",
        skipped=skipped,
    )
    assert (row.bid, row.last, skipped) == (0.41, None, {"unknown": 1})
    assert heard(OPENING, event("price_change", price=".41", side="BUY", size="5")).bid == 0.41


def test_prices_are_compared_as_numbers_and_a_size_is_a_total():
    assert top(heard(OPENING, change("BUY", ".4", "3"), change("BUY", "0.400", "3")))[2] == 3
    assert heard(OPENING, change("BUY", "0.400", "0")).bid == 0.01


def test_an_empty_book_is_no_quote_and_keeps_the_mark():
    row = heard(OPENING, change("BUY", "0.40", "0", ("0", "1")))
    assert (row.mid, *top(row)) == (0.41, None, None, 0, 0)


def test_the_stated_best_prices_win_over_a_briefly_crossed_book():
    row = heard(OPENING, change("BUY", "0.42", "5", ("0.42", "0.99")))
    assert top(row) == (0.42, 0.99, 5, 900)


def test_a_level_whose_change_was_missed_offers_no_depth():
    row = heard(OPENING, change("BUY", "0.01", "5", ("0.41", "0.42")))
    assert top(row) == (0.41, 0.42, 0, 10)


def test_without_a_book_only_stated_prices_count_and_depth_is_unknown():
    assert heard(change("BUY", "0.01", "5")) is None
    assert top(heard(change("BUY", "0.01", "5", ("0.4", "0.5")))) == (0.4, 0.5, math.inf, math.inf)


def test_the_no_token_mirrors_the_book_and_does_not_double_it():
    mirror = book([("0.58", "10")], [("0.60", "10")], token="N")
    assert top(heard([mirror])) == top(heard([*OPENING, mirror])) == (0.40, 0.42, 10, 10)
    row = heard(OPENING, change("SELL", "0.59", "4", ("0.58", "0.59"), token="N"))
    assert top(row) == (0.41, 0.42, 4, 10)


def test_a_late_event_of_another_token_or_kind_does_not_undo_a_change():
    newer = change("BUY", "0.41", "5", ("0.41", "0.42"), ms=3000)
    mirror = book([("0.58", "10")], [("0.60", "10")], ms=2500, token="N")
    best = event("best_bid_ask", 2500, best_bid="0.40", best_ask="0.42")
    assert heard(OPENING, newer, mirror, best).bid == 0.41


def test_a_trade_on_no_is_converted():
    row = heard(OPENING, event("last_trade_price", token="N", price="0.59", size="2.083332"))
    assert (row.last, row.size) == (0.41, 2.083332)


@pytest.mark.parametrize("price", ["1.5", "-0.1", "NaN", "", None, "a lot"])
def test_an_impossible_price_is_skipped(price):
    skipped = Counter()
    row = heard(OPENING, change("BUY", price, "5"), skipped=skipped)
    assert (row.bid, skipped) == (0.40, {"malformed": 1})


scalars = st.sampled_from(["Y", "N", "M", "BUY", "0.5", "1", "", None, 0, -1, 1e400, 10**30, True])
keys = ["market", "asset_id", "timestamp", "bids", "asks", "price", "size", "side", "changes"]
fields = st.sampled_from([*keys, "price_changes", "best_bid", "best_ask", "winning_asset_id"])
values = st.recursive(scalars, lambda of: st.lists(of, max_size=2) | st.dictionaries(fields, of))
valid = [OPENING[0], change("BUY", "0.3", "1"), event("last_trade_price", price="0.5")]
valid += [event("best_bid_ask", best_bid="0.1", best_ask="0.2"), event("market_resolved")]


@given(st.sampled_from(valid), st.dictionaries(fields, values, max_size=2))
def test_no_frame_stops_the_reader(frame, damage):
    assert 0 <= heard(OPENING, frame | damage).mid <= 1

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.tape.cleaner import clean
from arena.tape.memory import tape_of
from arena.tape.raw import RAW, VALUES
from tests.support.tapes import Row, rows_of
from zorlek.lib.errors import InputError


def cleaned(*books):
    return rows_of(tape_of({"ts": ts, "market_id": "m", **book} for ts, book in enumerate(books)))


@pytest.mark.parametrize(
    ("bid", "ask", "left"),
    [
        (0.4, 0.42, (0.4, 0.42)),
        (None, 0.42, (None, 0.42)),
        (0, 1, (None, None)),
        (1, 0.42, (None, 0.42)),
        (0.4, 0, (0.4, None)),
        (0.42, 0.42, (None, None)),
        (0.43, 0.42, (None, None)),
        (0.1 + 0.2, float(np.float32(0.42)), (0.3, 0.42)),
        (0.40019, 0.41991, (0.4001, 0.42)),
        (0.40015, 0.40015, (None, None)),
    ],
)
def test_missing_crossed_and_off_grid_sides(bid, ask, left):
    [row] = cleaned({"bid": bid, "ask": ask})
    assert (row.bid, row.ask) == left


def test_the_mark_is_the_midpoint_or_the_previous_mark_clamped():
    books = [
        (0.2, None),
        (0.4, 0.5),
        (0.3, 0.6),
        (0.47, 0.9),
        (None, None),
        (None, 0.1),
        (0.05, 0.5),
    ]
    rows = cleaned(*({"bid": bid, "ask": ask, "mid": 0.99} for bid, ask in books))
    assert [row.mid for row in rows] == [0.6, 0.45, 0.45, 0.47, 0.47, 0.1, 0.1]


def test_unknown_depth_is_infinite_and_a_missing_side_has_none():
    unknown, zero = cleaned({"bid": 0.4, "ask_size": 5}, {"bid": 0.4, "bid_size": 0})
    assert (unknown.bid_size, unknown.ask_size) == (math.inf, 0)
    assert (zero.bid, zero.bid_size) == (0.4, 0)


@pytest.mark.parametrize("payout", [0, 0.5, 1])
def test_a_payout_ends_the_market(payout):
    rows = cleaned({"bid": 0.4, "ask": 0.42}, {"bid": 0.9, "payout": payout}, {"bid": 0.3})
    assert rows[1:] == [Row(1, "m", payout, None, None, None, 0, 0, 0, payout)]


def test_the_latest_trade_stands():
    rows = cleaned({}, {"last": 0.41, "size": 7}, {"bid": 0.3})
    assert [(row.last, row.size) for row in rows] == [(None, 0), (0.41, 7), (0.41, 7)]


@pytest.mark.parametrize(
    "bad", [{"bid": 1.01}, {"ask": -0.1}, {"last": 41}, {"payout": 0.33333}, {"bid_size": -1}]
)
def test_an_impossible_value_is_refused_with_its_row(bad):
    with pytest.raises(InputError, match=f"Row 2: {next(iter(bad))} is"):
        cleaned({}, bad)


def plainly(rows):
    """The rules, one row at a time, in whole cents."""
    final, trades, ended = {}, {}, set()
    for ts, market, bid, ask, last, payout in rows:
        if market not in ended:
            trades[market] = trades.get(market) if last is None else last / 100
            final[ts, market] = (bid, ask, trades[market], payout)
        if payout is not None:
            ended.add(market)
    marks, result = {}, []
    for (ts, market), (bid, ask, last, payout) in sorted(final.items()):
        bid, ask = (None if side in (0, 100) or payout is not None else side for side in (bid, ask))
        if bid and ask and bid >= ask:
            bid = ask = None
        low, high = bid or 0, ask or 100
        if payout is not None:
            marks[market] = payout * 100
        elif market not in marks or (bid and ask and ask - bid <= 10):
            marks[market] = (low + high) / 2
        else:
            marks[market] = min(max(marks[market], low), high)
        sides = (bid and bid / 100, ask and ask / 100)
        result.append((ts, "abc"[market], marks[market] / 100, *sides, last, payout))
    return result


cents = st.none() | st.sampled_from([0, 5, 30, 38, 40, 41, 48, 50, 51, 95, 100])
payouts = st.sampled_from([None] * 20 + [0, 0.5, 1])
raw_rows = st.tuples(st.integers(0, 12), st.integers(0, 2), cents, cents, cents, payouts)


@given(st.lists(raw_rows, min_size=1, max_size=50), st.lists(st.integers(0, 50), max_size=5))
def test_cleaning_agrees_with_the_plain_rules_wherever_the_rows_are_cut(rows, cuts):
    rows.sort(key=lambda row: row[0])
    table = np.array([(*row[:2], *[np.nan] * len(VALUES)) for row in rows], RAW)
    for at, name in enumerate(("bid", "ask", "last", "payout"), 2):
        table[name] = np.array([row[at] for row in rows], float) / (1 if name == "payout" else 100)
    blocks = clean(np.split(table, sorted(cuts)), 3, 0, 12)
    names = tape_of({"ts": 0, "market_id": name} for name in "abc")
    assert [(*row[:6], row.payout) for row in rows_of(names, blocks)] == plainly(rows)

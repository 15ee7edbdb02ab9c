"""Quotes for a source that has one price."""

import math
import random

import numpy as np
import pytest

from arena.tape import raw
from arena.tape.assumed_quotes import AssumedQuotes
from arena.tape.block import Described, Origin
from arena.tape.memory import tape_of
from arena.tape.spreads import spread_notes
from seasons.rules import DAY, HOUR

GAP = math.nan


def quoted(prices, end_ts=None, cuts=()):
    """The bid and ask at each (second, price), with None for a missing side."""
    rows, quotes = raw.empty_rows(len(prices)), AssumedQuotes(0.02, prices[0][0], end_ts)
    rows["ts"], values = np.array(prices).T
    for part, given in zip(np.split(rows, cuts), np.split(values, cuts), strict=True):
        quotes.fill(part, given)
    sides = rows[["bid", "ask"]].tolist()
    return [tuple(None if math.isnan(side) else side for side in row) for row in sides]


def test_a_spike_widens_the_quotes_for_an_hour():
    prices = [(0, 0.4), (60, 0.6), (120, 0.4), (HOUR + 59, 0.4), (HOUR + 60, 0.4)]
    assert quoted(prices) == [(0.39, 0.41), *[(0.39, 0.61)] * 3, (0.39, 0.41)]


def test_the_price_before_counts_however_old_it_is():
    assert quoted([(0, 0.2), (DAY, 0.4), (2 * DAY, 0.5)])[1:] == [(0.19, 0.41), (0.39, 0.51)]


@pytest.mark.parametrize(("end_ts", "bid"), [(1_900, 0.49), (1_910, 0.19), (900, 0.19)])
def test_a_short_market_looks_back_a_tenth_of_its_life(end_ts, bid):
    assert quoted([(1_000, 0.2), (1_030, 0.5), (1_090, 0.5)], end_ts)[-1] == (bid, 0.51)


def test_a_gap_starts_afresh():
    assert quoted([(0, 0.2), (60, GAP), (120, 0.5)])[1:] == [(None, None), (0.49, 0.51)]


def test_a_price_repeated_in_one_second_does_not_push_out_the_one_before():
    assert quoted([(0, 0.2), (DAY, 0.5), (DAY, 0.5)])[-1] == (0.19, 0.51)


def test_a_side_that_would_reach_0_or_1_is_missing():
    assert quoted([(0, 0.01), (1, GAP), (2, 0.995)])[::2] == [(None, 0.02), (0.985, None)]


@pytest.mark.parametrize("seed", range(5))
def test_quotes_follow_the_rule_wherever_the_prices_are_cut(seed):
    chance, prices, wanted, run, ts = random.Random(seed), [], [], [], 0
    for _ in range(300):
        ts += chance.choice([1, 60, 600, 1_200, HOUR, 2 * HOUR])
        price = GAP if chance.random() < 0.05 else chance.randrange(5, 95) / 100
        prices.append((ts, price))
        run = [] if math.isnan(price) else [*run, (ts, price)]
        recent = [each for at, each in run if at > ts - HOUR] + [each for _, each in run[-2:]]
        sides = run and (round(min(recent) - 0.01, 8), round(max(recent) + 0.01, 8))
        wanted.append(sides or (None, None))
    assert quoted(prices, cuts=sorted(chance.sample(range(300), 20))) == wanted


def test_the_median_spread_is_by_time_and_fast_markets_are_named():
    def row(ts, market_id, ask):
        return {"ts": ts, "market_id": market_id, "bid": 0.4, "ask": ask}

    calm = [*(row(ts, "calm", 0.6) for ts in range(9)), row(9, "calm", 0.42)]
    tape = tape_of([*calm, row(DAY, "fast", 0.5), row(DAY + 9, "fast", None)], last_ts=2 * DAY)
    assert spread_notes(tape) == []
    median, advice = spread_notes(Described(tape, {}, Origin(spread=0.02)))
    assert median == "The median spread is 0.02."
    assert advice.startswith("Better played live")
    assert advice.endswith(": fast (0.1).")

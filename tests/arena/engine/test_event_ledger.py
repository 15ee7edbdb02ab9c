"""The luck figure's t, against the method as it is published."""

import math
import random
from collections import Counter, defaultdict
from itertools import groupby

import pytest

from arena.engine.desk.log import DeskLog
from arena.engine.replay import snapshot
from arena.engine.run import Run
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from seasons.rules import DAY, HOUR, ONE, Rules
from tests.arena.engine.playing import row
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order

FREE = Rules.parse({"taker_fee": 0, "spread_buffer": 0})


def events_over_days(seed, days=6):
    """Events of one to three markets, most of which pay, with random orders on the hour."""
    rng, rows, markets, script = random.Random(seed), [], {}, defaultdict(list)
    for number in range(12):
        opens, count = rng.randrange(days * 20), rng.randint(1, 3)
        info = MarketInfo(
            event=f"e{number}" if count > 1 else None,
            exclusive=rng.random() < 0.5 and count > 1,
            series=rng.choice(["s", None]),
        )
        for name in (f"m{number}-{each}" for each in range(count)):
            markets[name], hours = info, range(opens, min(days * 24, opens + rng.randint(2, 40)))
            for hour in hours:
                bid = rng.randint(5, 90) / 100
                rows.append(row(hour * HOUR, bid, round(bid + 0.02, 2), name))
                trade = rng.choice([Order.buy, Order.buy, Order.sell])
                limit, outcome = rng.choice([None, 0.4]), rng.choice(["yes", "no"])
                script[hour * HOUR].append(trade(name, rng.randint(1, 50), limit, outcome=outcome))
            if rng.random() < 0.8:
                payout = rng.choice([0, 1, 0.5])
                rows.append({"ts": hours.stop * HOUR, "market_id": name, "payout": payout})
    rows.append(row(0, market_id="idle"))
    rows.sort(key=lambda each: each["ts"])
    return tape_of(rows, markets=markets, last_ts=days * DAY), script


def by_the_book(tape, fills):
    """t, the number of events and each market's PnL, with no shortcuts."""
    ids, marks = list(tape.markets), defaultdict(list)
    for block in tape.blocks():
        for ts, market, mark in zip(block.ts, block.market, block.mark, strict=True):
            marks[ids[market]].append((ts, mark / ONE))
    held, spent = defaultdict(Counter), Counter()

    def event_of(name):
        return tape.markets[name].event or name

    def mark(name, ts):
        return [price for at, price in marks[name] if at <= ts][-1]

    def variance(event, ts):
        names = [name for name in held if event_of(name) == event]
        pairs = [(q, mark(n, ts)) for n in names if (q := held[n]["yes"] - held[n]["no"])]
        if not (names and tape.markets[names[0]].exclusive):
            return sum(abs(q) * math.sqrt(p * (1 - p)) for q, p in pairs) ** 2
        pairs = [(q, p / max(1, sum(p for _, p in pairs))) for q, p in pairs]
        return sum(q * q * p for q, p in pairs) - sum(q * p for q, p in pairs) ** 2

    risk = largest = 0
    for ts, group in groupby(fills, lambda fill: fill.ts):
        touched = set()
        for fill in group:
            size, event = fill.size if fill.side == "buy" else -fill.size, event_of(fill.market_id)
            risk -= variance(event, ts)
            held[fill.market_id][fill.outcome] += size
            spent[fill.market_id] += (size * fill.price + fill.fee) / ONE
            risk += variance(event, ts)
            touched.add(event)
        largest = max(largest, *(variance(event, ts) for event in touched))
    pnl, events = {}, Counter()
    for name, shares in held.items():
        last = mark(name, tape.last_ts)
        pnl[name] = shares["yes"] * last + shares["no"] * (1 - last) - spent[name]
        events[event_of(name)] += pnl[name]
    risk -= sum(variance(event, tape.last_ts) for event in events)
    squares = sum(each**2 for each in events.values())
    return sum(events.values()) / math.sqrt(max(squares, risk) + largest), len(events), pnl


def new_run(tape, script, rules=None):
    return Run(tape, rules or Rules(), 1, Seated(lambda: Scripted(script, HOUR)))


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_the_published_method_however_the_run_is_split(seed):
    tape, script = events_over_days(seed)
    whole, split = new_run(tape, script), new_run(tape, script)
    whole.advance(tape.last_ts)
    ledger, progress = whole.summary().ledger, whole.take()
    t, events, pnl = by_the_book(tape, progress.fills)
    assert (ledger.t, ledger.events) == (pytest.approx(t), events)
    found = progress.paid | ledger.open_pnl
    assert {name: each / ONE for name, each in found.items()} == pytest.approx(pnl)
    assert sum(found.values()) == whole.summary().equity - 10_000 * ONE

    for ts in range(0, tape.last_ts + 9_999, 9_999):
        split.advance(ts)
        split.summary(), split.take()
    assert split.summary().ledger == ledger


def bets(count, price, payout):
    """100 YES of each of `count` markets, one a day."""
    rows, script = [], {}
    for day in range(count):
        rows.append(row(day * DAY, round(price - 0.0002, 4), price, f"m{day}"))
        rows.append({"ts": day * DAY + HOUR, "market_id": f"m{day}", "payout": payout})
        script[day * DAY] = [Order.buy(f"m{day}", 100)]
    markets = {f"m{day}": MarketInfo(event=f"e{day}") for day in range(count)}
    run = new_run(tape_of(rows, markets=markets), script, FREE)
    run.advance(run.last_ts)
    return run


def test_favourites_that_all_came_in_earn_little_credit():
    # 20 wins of 5 have a t of 4.5 by their own spread, but each risked 95.
    assert bets(20, 0.95, 1).summary().luck_t == pytest.approx(1.0, abs=0.01)


def test_twenty_even_bets_that_all_came_in_are_convincing():
    assert bets(20, 0.5, 1).summary().luck_t == pytest.approx(20 / math.sqrt(21))


def test_events_that_are_over_leave_a_checkpoint():
    run = bets(20, 0.5, 1)
    run.take()
    assert snapshot.save(run, DeskLog()).count(b'"Holding"') <= 2

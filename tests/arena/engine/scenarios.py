"""Seeded tapes and orders that are small, yet meet every rule often."""

import random
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from arena.tape.signals import Signal
from arena.tape.slices import take
from seasons.rules import DAY, Rules
from zorlek.sdk import Order

MARKETS = ("a", "b", "c")
PRICES = (0.0001, 0.3, 0.45, 0.47, 0.48, 0.49, 0.5, 0.51, 0.52, 0.55, 0.7, 0.9999)


def scenario(seed):
    rng = random.Random(seed)
    first_ts = 20_000 * DAY - rng.choice([150, 3_700])
    last_ts = first_ts + rng.choice([300, 500])
    rows = random_rows(rng, first_ts, last_ts)
    rules = Rules.stored(
        {
            "starting_cash": rng.choice([30, 300, 10_000]),
            "maker_fee": rng.choice([0, 0, 0.003333]),
            "taker_fee": rng.choice([0.02, 0.02, 0]),
            "spread_buffer": rng.choice([0.001, 0, 0.05]),
        }
    )
    busy = rng.choice([0.05, 0.5, 1])
    script = {
        ts: [random_order(rng) for _ in range(rng.randint(1, 4))]
        for ts in range(first_ts, last_ts + 1)
        if rng.random() < busy
    }
    tape = tape_of(rows, first_ts=first_ts, last_ts=last_ts)
    interval = rng.choice([1, 1, 1, 7, 75])
    return SimpleNamespace(
        rng=rng, rows=rows, tape=tape, rules=rules, script=script, interval=interval
    )


def realistic_scenario(seed):
    """A scenario with trades and tick sizes, under some mix of the realistic preset's settings."""
    case = scenario(seed)
    rng, tape = case.rng, case.tape
    for row in case.rows:
        if rng.random() < 0.6:
            prices = [row.get("bid") or 0.5, row.get("ask") or 0.5, 0.5, rng.choice(PRICES)]
            row |= {"last": rng.choice(prices), "size": rng.choice([0.5, 4, 4, 12.7, 80])}
    markets = {name: MarketInfo(tick_size=rng.choice([None, 0.001, 0.1])) for name in MARKETS}
    case.tape = tape_of(case.rows, first_ts=tape.first_ts, last_ts=tape.last_ts, markets=markets)
    changed = {
        "maker_fill": rng.choice(["queue"] * 5 + ["quote"]),
        "fee_basis": rng.choice(["variance", "variance", "price"]),
        "unknown_depth": rng.choice([0, 8, 500]),
        "max_position": rng.choice([0, 70, 400, 2_500]),
        "net_holdings": rng.random() < 0.7,
    }
    case.rules = Rules.stored(case.rules.to_json() | changed)
    return case


def rolling_scenario(seed):
    """Short markets of two series that come and go beside a lasting one, with signals."""
    rng = random.Random(seed)
    first_ts, step = 20_000 * DAY - rng.choice([150, 3_700]), rng.choice([1, 1, 5])
    last_ts, rows, markets = first_ts + 400, [], {}
    for number in rng.sample(range(100), 14):
        name, enters = f"m{number}", rng.randint(first_ts, last_ts)
        pays = enters + rng.choice([0, 3, 40, 90, 500])
        markets[name] = MarketInfo(
            event=rng.choice([None, "e", "f", "g"]),
            series=rng.choice(["hourly"] * 4 + ["daily"] * 4 + [None]),
            fee_rate=rng.choice([None, 0, 0.07]),
        )
        quoted = (ts for ts in range(enters, pays) if ts == enters or rng.random() < 0.3)
        rows += [{"ts": ts, "market_id": name} | random_quote(rng) for ts in quoted]
        rows.append({"ts": pays, "market_id": name, "payout": rng.choice([0, 0.5, 1])})
    rows = sorted((row for row in rows if row["ts"] <= last_ts), key=lambda row: row["ts"])
    subjects = [(None, None), (None, "e"), (None, "f"), *((name, None) for name in markets)]
    signals = [
        Signal(ts, rng.choice(["p", "q"]), rng.random(), *rng.choice(subjects))
        for ts in sorted(rng.sample(range(first_ts - 20, last_ts + 20), 60))
    ]
    span = {"first_ts": first_ts, "last_ts": last_ts}
    tape = tape_of(rows, markets=markets, step=step, signals=signals, **span)
    rules = Rules.preset(
        rng.choice(["rulebook", "realistic"]), {"order_delay_s": rng.choice([1, 1, 3, 20])}
    )
    script = {}
    for ts in range(first_ts, last_ts + 1):
        near = [row["market_id"] for row in rows if -50 < row["ts"] - ts < 10] or list(markets)
        script[ts] = [random_order(rng)._replace(market_id=rng.choice(near)) for _ in range(2)]
    interval = rng.choice([1, 1, 7, 45])
    return SimpleNamespace(
        rng=rng,
        rows=rows,
        tape=tape,
        rules=rules,
        script=script,
        interval=interval,
        signals=signals,
    )


def random_rows(rng, first_ts, last_ts):
    dark_from = rng.randint(first_ts, last_ts)
    dark = range(dark_from, dark_from + rng.choice([5, 59, 60, 61, 120]))
    pace, rows = rng.choice([0.05, 0.4, 0.9]), []
    for market_id in MARKETS:
        for ts in range(first_ts + rng.choice([0, 0, 40]), last_ts + 1):
            row = {"ts": ts, "market_id": market_id}
            if ts == dark_from:
                rows.append(row)
            elif ts == dark.stop or (ts not in dark and rng.random() < pace):
                rows.append(row | random_quote(rng))
    return sorted(rows, key=lambda row: row["ts"])


def random_quote(rng):
    if rng.random() < 0.002:
        return {"payout": rng.choice([0, 0.5, 1])}
    bid, ask = sorted(rng.choices(PRICES, k=2))
    quote = {"bid": bid, "ask": ask} | {
        f"{side}_size": rng.choice([None, 0, 0.5, 3, 10.7, 40]) for side in ("bid", "ask")
    }
    return quote | rng.choice([{}] * 8 + [{"bid": None}, {"ask": None}])


def random_order(rng):
    market_id, key = rng.choice([*MARKETS * 9, "x"]), rng.choice([None, None, "k", "l"])
    if rng.random() < 0.06:
        return Order.cancel(rng.choice([market_id, market_id, None]), key)
    return rng.choice([Order.buy, Order.buy, Order.sell])(
        market_id,
        rng.choice([1, 2, 5, 7.9, 25, 60, 2.9999999999, 0.4]),
        rng.choice([None, None, 1 - rng.choice(PRICES), rng.random(), *PRICES[2:10], 1.0]),
        outcome=rng.choice(["yes", "no"]),
        key=key,
        ttl=rng.choice([None, None, None, 0, 1, 5, 30.0, 200, -1]),
        post_only=rng.random() < 0.1,
    )


class Growing:
    """The same tape as a recorder makes it: it lists a market only once its first row is read."""

    def __init__(self, tape, rng):
        self._tape, self.markets = Recut(tape, rng), {}
        self.first_ts, self.last_ts, self.origin = tape.first_ts, tape.last_ts, tape.origin
        self.step, self.signals = tape.step, tape.signals

    def blocks(self, since):
        known, ids = self._tape.markets, list(self._tape.markets)
        for block in self._tape.blocks(self.first_ts):
            names = [ids[number] for number in block.market]
            self.markets.update((name, known[name]) for name in names)
            if block.last_ts >= since:
                numbers = np.array([list(self.markets).index(name) for name in names], np.uint16)
                block = take(replace(block, market=numbers), np.lexsort((numbers, block.ts)))
                yield block.between(max(since, block.first_ts), block.last_ts)


class Recut:
    """The same tape in other blocks, sealed only as far as `sealed_ts`, as a live one is."""

    def __init__(self, tape, rng):
        self.first_ts, self.last_ts, self.markets = tape.first_ts, tape.last_ts, tape.markets
        self.sealed_ts, self.origin = self.last_ts, tape.origin
        self.step, self.signals = tape.step, tape.signals
        starts = {self.first_ts, *rng.sample(range(self.first_ts, self.last_ts), 25)}
        spans = pairwise([*sorted(starts), self.last_ts + 1])
        self._blocks = [tape.block.between(first, after - 1) for first, after in spans]

    def blocks(self, since):
        sealed = [block for block in self._blocks if since <= block.last_ts <= self.sealed_ts]
        return (block.between(max(since, block.first_ts), block.last_ts) for block in sealed)

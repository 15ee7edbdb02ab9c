"""How wide a tape's assumed quotes came out."""

from collections import Counter

import numpy as np

from arena.tape.block import GRID, STEPS, TapeSource
from seasons.rules import ONE
from zorlek.lib.text import abridged_list

FAST = 2.5  # a market is fast if its median spread is this many times the assumed one
NAMED_MARKETS = 5


def spread_notes(source: TapeSource) -> list[str]:
    """The median spread, and the markets that are better played live. Real quotes get no note."""
    assumed = source.origin.spread
    if assumed is None or not (by_market := _seconds_at_each_spread(source)):
        return []
    overall = Counter[int]()
    for seconds in by_market.values():
        overall.update(seconds)
    notes = [f"The median spread is {_median(overall):g}."]
    medians = {name: _median(seconds) for name, seconds in by_market.items()}
    fast = [name for name, median in medians.items() if median >= round(FAST * assumed, 8)]
    if fast:
        fast.sort(key=lambda name: (-medians[name], name))
        named = abridged_list([f"{name} ({medians[name]:g})" for name in fast], NAMED_MARKETS)
        notes.append(
            "Better played live, since their prices move so fast that the median spread is "
            f"likely several times the real one: {named}."
        )
    return notes


def _seconds_at_each_spread(source: TapeSource) -> dict[str, Counter[int]]:
    """By market or series, how long each spread stood, in price steps. One side alone has none."""
    names = [info.series or name for name, info in source.markets.items()]
    found: dict[str, Counter[int]] = {}
    since = np.full(len(names), source.first_ts)
    standing = np.zeros(len(names), np.int64)

    def count(markets: np.ndarray, spreads: np.ndarray, seconds: np.ndarray) -> None:
        keys, places = np.unique(markets * STEPS + spreads, return_inverse=True)
        for key, total in zip(keys.tolist(), np.bincount(places, seconds).tolist(), strict=True):
            market, spread = divmod(key, STEPS)
            if spread and total:
                found.setdefault(names[market], Counter())[spread] += int(total)

    for block in filter(len, source.blocks()):
        order = block.market.argsort(kind="stable")
        market, ts = block.market[order].astype(np.int64), block.ts[order]
        two_sided = (block.bid > 0) & (block.ask < ONE)
        spread = np.where(two_sided, (block.ask - block.bid) // GRID, 0)[order]
        # Each row ends the spread that stood before it in its market.
        first = np.diff(market, prepend=-1) != 0
        began = np.where(first, since[market], np.roll(ts, 1))
        count(market, np.where(first, standing[market], np.roll(spread, 1)), ts - began)
        since[market], standing[market] = ts, spread
    count(np.arange(len(names)), standing, source.last_ts + 1 - since)
    return found


def _median(seconds: Counter[int]) -> float:
    spreads = sorted(seconds)
    elapsed = np.cumsum([seconds[spread] for spread in spreads])
    return spreads[int(elapsed.searchsorted(elapsed[-1] / 2))] / STEPS

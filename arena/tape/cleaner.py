"""The tape's rules: missing sides, crossed books, the mark and resolution.

Every tape passes through here, whether it was read, simulated or recorded.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import GRID, MAX_SPREAD, STEPS, UNRESOLVED, Block
from arena.tape.raw import RAW, Raw
from seasons.rules import ONE

UNMARKED = -1

Prices = NDArray[np.int32]
Flags = NDArray[np.bool_]


class Cleaner:
    """Turns raw rows into blocks, remembering what each market's next row depends on."""

    def __init__(self, markets: int) -> None:
        self.mark = np.full(markets, UNMARKED, np.int32)
        self.last = np.full(markets, np.nan)
        self.size = np.zeros(markets)
        self.resolved = np.zeros(markets, bool)

    def grow(self, markets: int) -> None:
        """Make room for this many markets in all."""
        new = Cleaner(max(0, markets - len(self.mark)))
        for name, values in vars(new).items():
            setattr(self, name, np.concatenate([getattr(self, name), values]))

    def remember(self, block: Block) -> None:
        """Take each market's state from this block's last rows, to continue after it."""
        markets, from_end = np.unique(block.market[::-1], return_index=True)
        rows = len(block) - 1 - from_end
        self.mark[markets] = block.mark[rows]
        self.last[markets] = block.last[rows]
        self.size[markets] = block.size[rows]
        self.resolved[markets] = block.payout[rows] != UNRESOLVED

    def block(self, rows: Raw, first_ts: int, last_ts: int) -> Block:
        """`rows` are all the rows of these seconds, in time order."""
        rows = rows[np.argsort(rows["market"], kind="stable")]
        rows = rows[self._still_open(rows)]
        last, size = self._trades(rows)
        ts, market = rows["ts"].astype(np.int64), rows["market"]

        # Of several rows in one second, the last is the state at its end.
        final = np.ones(len(rows), bool)
        final[:-1] = (ts[1:] != ts[:-1]) | (market[1:] != market[:-1])
        rows, ts, market = rows[final], ts[final], market[final]

        paid = ~np.isnan(rows["payout"])
        payout = np.where(paid, np.rint(rows["payout"] * STEPS) * GRID, UNRESOLVED).astype(np.int32)
        bid, ask = _sides(rows, paid)
        columns: dict[str, NDArray[Any]] = {
            "ts": ts,
            "market": market,
            "mark": np.where(paid, payout, self._marks(market, bid, ask)),
            "bid": bid,
            "ask": ask,
            "last": last[final],
            "size": size[final],
            "bid_size": _depth(rows["bid_size"], bid > 0),
            "ask_size": _depth(rows["ask_size"], ask < ONE),
            "payout": payout,
        }
        in_time = np.argsort(ts, kind="stable")
        block = Block(first_ts, last_ts, **{name: each[in_time] for name, each in columns.items()})
        self.remember(block)
        return block

    def _still_open(self, rows: Raw) -> Flags:
        market = rows["market"]
        latest, found = _latest(~np.isnan(rows["payout"]), market)
        after_payout = np.zeros(len(rows), bool)
        after_payout[1:] = found[:-1] & (market[latest[:-1]] == market[1:])
        still_open: Flags = ~(after_payout | self.resolved[market])
        return still_open

    def _trades(self, rows: Raw) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A row with no trade repeats the market's latest one."""
        market = rows["market"]
        latest, found = _latest(~np.isnan(rows["last"]), market)
        last = np.where(found, rows["last"][latest], self.last[market])
        size = np.where(found, np.nan_to_num(rows["size"][latest]), self.size[market])
        return last + 0.0, size + 0.0  # adding 0 turns -0.0 into 0.0

    def _marks(self, market: NDArray[np.uint16], bid: Prices, ask: Prices) -> Prices:
        marks = (bid + ask) // 2
        loose = np.flatnonzero(~has_midpoint(bid, ask))
        # Only a row with no midpoint depends on the one before, so only those need a loop.
        opens = (loose == 0) | (market[loose - 1] != market[loose])
        before = np.where(opens, self.mark[market[loose]], marks[loose - 1])
        before = np.where(before == UNMARKED, marks[loose], before)
        chained = ~opens & (np.diff(loose, prepend=-2) == 1)
        clamped: list[int] = []
        steps = (each.tolist() for each in (chained, before, bid[loose], ask[loose]))
        for follows, mark, low, high in zip(*steps, strict=True):
            clamped.append(min(max(clamped[-1] if follows else mark, low), high))
        marks[loose] = clamped
        return marks


def has_midpoint(bid: Prices, ask: Prices) -> Flags:
    return (bid > 0) & (ask < ONE) & (ask - bid <= MAX_SPREAD)


def clean(batches: Iterable[Raw], markets: int, first_ts: int, last_ts: int) -> Iterator[Block]:
    """A whole tape, from batches of raw rows in time order."""
    cleaner, held = Cleaner(markets), np.empty(0, RAW)
    for batch in batches:
        held = np.concatenate([held, batch])
        # The newest second may go on in the next batch.
        if len(held) and (newest := int(held["ts"][-1])) > first_ts:
            whole = held["ts"].searchsorted(newest)
            yield cleaner.block(held[:whole], first_ts, newest - 1)
            first_ts, held = newest, held[whole:]
    yield cleaner.block(held, first_ts, last_ts)


def _latest(flags: Flags, market: NDArray[np.uint16]) -> tuple[NDArray[np.intp], Flags]:
    """For rows grouped by market: the latest flagged row so far, and whether it is the market's."""
    latest = np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))
    return latest, (latest >= 0) & (market[latest] == market)


def _sides(rows: Raw, paid: Flags) -> tuple[Prices, Prices]:
    # A thousandth of a step is float noise, even from a 32-bit float.
    bid, ask = (np.round(rows[side] * STEPS, 3) for side in ("bid", "ask"))
    bid = np.where((bid > 0) & (bid < STEPS), bid, 0)
    ask = np.where((ask > 0) & (ask < STEPS), ask, STEPS)
    void = paid | (bid >= ask)
    # Off the grid, each side moves away from the other, so no fill beats the real book.
    bid = np.where(void, 0, np.floor(bid))
    ask = np.where(void, STEPS, np.ceil(ask))
    return bid.astype(np.int32) * GRID, ask.astype(np.int32) * GRID


def _depth(shown: NDArray[np.float64], quoted: Flags) -> NDArray[np.float64]:
    return np.where(quoted, np.where(np.isnan(shown), np.inf, shown), 0.0) + 0.0

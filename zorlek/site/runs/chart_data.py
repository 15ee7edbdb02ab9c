"""A run summarised for its charts, built incrementally and bounded in size.

Every fill is stated in YES terms: buying NO at p is selling YES at 1 - p. Merges and payouts then
move no value, so the fills and the marks alone give the equity.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import add, itemgetter
from typing import Any, Self

import numpy as np

from arena.engine.journal import Record
from arena.tape.block import UNRESOLVED, Block, TapeSource
from seasons.rules import DAY, HOUR, ONE
from zorlek.site.runs.fills import COLUMNS, fills_in

MOST_POINTS = 2_200
LATEST_FILLS = 500
# Each divides a day, so that one day's data can start from the whole run's.
WIDTHS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, HOUR, 2 * HOUR, 6 * HOUR, DAY)


@dataclass
class ChartData:
    """Each list has a row for each period with activity, starting with its last second."""

    first_ts: int
    last_ts: int
    through_ts: int
    marks: dict[str, list[list[int]]] = field(default_factory=dict)
    # Shares bought, paid for them, shares sold, received for them, fees, fills.
    trades: dict[str, list[list[int]]] = field(default_factory=dict)
    resolved: dict[str, int] = field(default_factory=dict)  # the second of each payout
    fills: list[list[Any]] = field(default_factory=list)
    books: dict[str, list[int]] = field(default_factory=dict)  # the latest bid and ask
    seconds: int = 0  # in one period. Data that was cached without it has the widest.

    @classmethod
    def of(cls, tape: TapeSource) -> Self:
        return cls(tape.first_ts, tape.last_ts, tape.first_ts - 1, seconds=1)

    @property
    def width(self) -> int:
        return self.seconds or _width_for(self.last_ts - self.first_ts)

    def day(self, midnight: int) -> "ChartData":
        """Empty data for one day, opening with the positions and marks from before it."""
        first_ts = max(midnight, self.first_ts)
        day = ChartData(first_ts, min(midnight + DAY - 1, self.last_ts), first_ts - 1, seconds=1)
        day.resolved = {name: ts for name, ts in self.resolved.items() if ts < first_ts}
        for market_id, marks in self.marks.items():
            if before := _before(marks, first_ts):
                day.marks[market_id] = [[first_ts - 1, before[-1][1]]]
        for market_id, trades in self.trades.items():
            if before := _before(trades, first_ts):
                totals = [sum(column) for column in zip(*before, strict=True)]
                day.trades[market_id] = [[first_ts - 1, *totals[1:]]]
        return day

    def grow(self, tape: TapeSource, journal: Iterable[bytes], until: int) -> Iterator[None]:
        """Extend the data to second `until`. The caller may stop and store it at any yield."""
        until, since = min(until, self.last_ts), self.through_ts + 1
        if since > until:
            return
        self._widen(until)
        ids, width = list(tape.markets), self.width
        fills = (fill for fill in fills_in(journal) if fill["ts"] >= since)
        fill = next(fills, None)
        for block in tape.blocks(since):
            self.through_ts = min(block.last_ts, until)
            self._add_marks(block.between(block.first_ts, self.through_ts), ids, width)
            while fill and fill["ts"] <= self.through_ts:
                self._add_fill(fill, width)
                fill = next(fills, None)
            del self.fills[:-LATEST_FILLS]
            if self.through_ts == until:
                return
            yield

    def _widen(self, until: int) -> None:
        """Periods start short, so that a new run has a chart, and merge as it grows."""
        width, needed = _width_for(self.last_ts - self.first_ts), _width_for(until - self.first_ts)
        for narrower in reversed(WIDTHS):
            if narrower >= needed and width % narrower == 0:
                width = narrower
        if width <= self.width:
            return
        self.seconds = width
        merged: list[list[int]]
        for market_id, marks in self.marks.items():
            self.marks[market_id] = merged = []
            for ts, mark in marks:
                _period(merged, ts + (-1 - ts) % width, 1)[1] = mark
        for market_id, trades in self.trades.items():
            self.trades[market_id] = merged = []
            for ts, *totals in trades:
                period = _period(merged, ts + (-1 - ts) % width, len(totals))
                period[1:] = map(add, period[1:], totals)

    def _add_marks(self, block: Block, ids: list[str], width: int) -> None:
        ends = block.ts + (-1 - block.ts) % width
        _, from_the_end = np.unique((ends * len(ids) + block.market)[::-1], return_index=True)
        rows = len(block) - 1 - from_the_end
        columns = (block.market, ends, block.mark, block.bid, block.ask)
        for number, end, mark, *book in zip(
            *(each[rows].tolist() for each in columns), strict=True
        ):
            self.books[ids[number]] = book
            _period(self.marks.setdefault(ids[number], []), end, 1)[1] = mark
        for row in np.flatnonzero(block.payout != UNRESOLVED):
            self.resolved[ids[block.market[row]]] = int(block.ts[row])

    def _add_fill(self, fill: Record, width: int) -> None:
        ts, size, yes = fill["ts"], fill["size"], fill["outcome"] == "yes"
        period = _period(self.trades.setdefault(fill["market_id"], []), ts + (-1 - ts) % width, 6)
        place = 1 if (fill["side"] == "buy") == yes else 3
        period[place] += size
        period[place + 1] += size * (fill["price"] if yes else ONE - fill["price"])
        period[5] += fill["fee"]
        period[6] += 1
        self.fills.append([fill[name] for name in COLUMNS])


def _width_for(span: int) -> int:
    return next((width for width in WIDTHS if span < width * MOST_POINTS), DAY)


def _period(rows: list[list[int]], end: int, columns: int) -> list[int]:
    if not rows or rows[-1][0] != end:
        rows.append([end, *[0] * columns])
    return rows[-1]


def _before(rows: list[list[int]], ts: int) -> list[list[int]]:
    return rows[: bisect_left(rows, ts, key=itemgetter(0))]

"""Amounts added up by period, so that a chart's data stays bounded however long it grows."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seasons.rules import DAY, HOUR

MAX_POINTS = 2_200
# Each divides the next, so periods merge exactly, and none spans a midnight.
WIDTHS = (1, 5, 10, 30, 60, 300, 600, 1800, HOUR, 2 * HOUR, 6 * HOUR, DAY)

IntArray = NDArray[np.int64]


@dataclass
class Periods:
    """A row for each period with activity: its latest such second, then a sum for each column.

    Periods start short, so that a young run already has a chart, and merge as the span grows.
    """

    first_ts: int
    max_points: int = MAX_POINTS
    width: int = 1
    rows: list[list[int]] = field(default_factory=list)

    def add(self, ts: ArrayLike, *columns: ArrayLike) -> None:
        """`ts` is sorted, and no earlier than what was added before."""
        table = np.column_stack([ts, *columns]).astype(np.int64)
        if not len(table):
            return
        width = width_for(int(table[-1, 0]) - self.first_ts, self.max_points)
        redone = slice(0 if width > self.width else -1, None)
        if self.rows:
            table = np.vstack([self.rows[redone], table])
        lasts = np.flatnonzero(np.diff(table[:, 0] // width, append=-1))
        merged = np.add.reduceat(table, np.append(0, lasts[:-1] + 1))
        merged[:, 0] = table[lasts, 0]
        self.width, self.rows[redone] = width, merged.tolist()

    def totals_at(self, seconds: ArrayLike, column: int = 1) -> IntArray:
        """A column's running total. It is exact at the end of a period."""
        totals = np.cumsum([0, *(row[column] for row in self.rows)])
        return np.take(totals, np.searchsorted([row[0] for row in self.rows], seconds, "right"))


def width_for(span: int, max_points: int = MAX_POINTS) -> int:
    return next((width for width in WIDTHS if span < width * max_points), DAY)


def period_ends(first_ts: int, last_ts: int, width: int) -> IntArray:
    """The last second of each period that these seconds touch, stopping at `last_ts`."""
    ends = np.arange(first_ts + (-1 - first_ts) % width, last_ts + width, width)
    return np.minimum(ends, last_ts)

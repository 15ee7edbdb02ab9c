"""Profit and loss, marked to market and net of deposits and withdrawals. All in millionths."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

Point = tuple[int, int]  # a second, and an amount at its end


def curve(valuations: Iterable[Point], flows: Iterable[Point] = ()) -> list[Point]:
    """PnL since the first valuation, at each valuation.

    A valuation already holds the flows of its own second, so one at or before the first is part
    of the starting value, and one after the last is not counted yet.
    """
    moved = sorted(flows)
    seconds = [ts for ts, _ in moved]
    totals = [0, *accumulate(amount for _, amount in moved)]
    net = [(ts, value - totals[bisect_right(seconds, ts)]) for ts, value in sorted(valuations)]
    return [(ts, value - net[0][1]) for ts, value in net]


def at(points: Sequence[Point], ts: int) -> int:
    """The curve's PnL at the end of second `ts`: 0 before it begins."""
    index = bisect_right(points, ts, key=lambda point: point[0])
    return points[index - 1][1] if index else 0


def between(points: Sequence[Point], start: int, end: int) -> int:
    """PnL after second `start`, up to and including second `end`."""
    return at(points, end) - at(points, start)

"""When a bot is called within a window, and the packed rows that each call shows it."""

from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from arena.engine.window import Window
from arena.tape.block import UNRESOLVED
from seasons.rules import ONE

# The layout of `zorlek.sdk.wire.ROW`.
_FLOATS = ("mid", "bid", "ask", "last", "size", "bid_size", "ask_size")
_ROW = np.dtype([("ts", "i8"), ("market", "i4"), ("paid", "i4"), *((n, "f8") for n in _FLOATS)])

MAX_CALLS = 1024  # in one window, which bounds its memory

# The second, the rows that changed since the call before, and the window's `stop`.
Call = tuple[int, bytes, int]


def calls_in(window: Window, first_ts: int, interval: int, previous_ts: int) -> list[Call]:
    """`first_ts` is the run's first second, and `previous_ts` that of its latest call."""
    start = window.first_ts + (first_ts - window.first_ts) % interval
    seconds = np.arange(start, window.last_ts + 1, interval)
    if window.unquoted:
        since, until = np.array(window.unquoted).T
        seconds = seconds[since.searchsorted(seconds, "right") == until.searchsorted(seconds)]
    if not len(seconds):
        return []
    rows = window.rows
    first = window.stop_after(previous_ts)
    stops = rows.ts.searchsorted(seconds, "right")
    if seconds[-1] - previous_ts == len(seconds):  # called every second, so shown every row
        packed, shown = pack(window, slice(first, stops[-1])), stops - first
    else:
        # A later row of a market overwrites an earlier one, so a call gets only the latest.
        stop_of_call = np.repeat(stops, np.diff(stops, prepend=first))
        latest = np.flatnonzero(window.next_row[first : stops[-1]] >= stop_of_call) + first
        packed, shown = pack(window, latest), latest.searchsorted(stops)
    frames = map(BytesIO(packed).read, (np.diff(shown, prepend=0) * _ROW.itemsize).tolist())
    return list(zip(seconds.tolist(), frames, stops.tolist(), strict=True))


def pack(window: Window, chosen: NDArray[np.intp] | slice) -> bytes:
    rows = window.rows
    payout, mid, last = rows.payout[chosen], rows.mark[chosen] / ONE, rows.last[chosen]
    packed = np.empty(len(mid), _ROW)
    packed["paid"] = payout != UNRESOLVED
    packed["mid"] = mid
    packed["bid"] = rows.bid[chosen] / ONE
    packed["ask"] = rows.ask[chosen] / ONE
    packed["last"] = np.where(np.isnan(last), mid, last)
    packed["market"] = window.serials(chosen)
    for name in ("ts", "size", "bid_size", "ask_size"):
        packed[name] = getattr(rows, name)[chosen]
    return packed.tobytes()

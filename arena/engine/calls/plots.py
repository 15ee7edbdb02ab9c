"""The series that a bot draws with `state.plot`, thinned to a fixed size. Private to its team."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from zorlek.lib.text import printable
from zorlek.sdk.plots import MAX_NAME, MAX_SERIES
from zorlek.sdk.wire import PLOTTED

MAX_POINTS = 2_000  # in one series


class Plots:
    """A series keeps its last point in each period of `every` seconds, which doubles when full."""

    def __init__(self) -> None:
        self.changes = 0  # grows whenever `series` does
        self.series: dict[str, dict[str, Any]] = {}  # plain data: `every`, `ts` and `values`

    @property
    def fullness(self) -> float:
        return sum(len(each["ts"]) for each in self.series.values()) / (MAX_SERIES * MAX_POINTS)

    def resume(self, stored: Mapping[str, Any]) -> None:
        """Go on from series stored earlier, followed by any later points that a replay has made."""
        replayed = self.series
        self.series = json.loads(json.dumps(stored))
        for name, series in replayed.items():
            for ts, value in zip(series["ts"], series["values"], strict=True):
                self._add(name, ts, value)

    def take(self, ts: int, reply: bytes) -> bytes:
        """Record the points ahead of a reply, which are untrusted, and return the rest."""
        if reply[:1] != PLOTTED:
            return reply
        text, _, rest = reply[1:].partition(b"\t")
        try:
            points = list(json.loads(text).items())
        except (ValueError, RecursionError, AttributeError):
            return rest
        for name, value in points[:MAX_SERIES]:
            if type(value) is float and abs(value) <= sys.float_info.max:
                self._add(name if name in self.series else _storable(name), ts, value)
        return rest

    def _add(self, name: str, ts: int, value: float) -> None:
        if name not in self.series:
            if len(self.series) == MAX_SERIES:
                return
            self.series[name] = {"every": 1, "ts": [], "values": []}
        series = self.series[name]
        times, values, every = series["ts"], series["values"], series["every"]
        if times and ts <= times[-1]:
            return
        self.changes += 1
        if times and times[-1] // every == ts // every:
            del times[-1], values[-1]
        times.append(ts)
        values.append(value)
        while len(series["ts"]) > MAX_POINTS:
            series["every"] = every = every * 2
            last = {t // every: (t, v) for t, v in zip(times, values, strict=True)}
            series["ts"], series["values"] = map(list, zip(*last.values(), strict=True))


def _storable(name: str) -> str:
    return printable(name[:MAX_NAME].encode(errors="replace").decode())

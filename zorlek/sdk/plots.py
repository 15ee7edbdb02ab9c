"""The values that a bot plots in one call. They travel ahead of its reply, outside the journal."""

import math
import sys

from zorlek.sdk.wire import PLOTTED, encode

MAX_SERIES = 16
MAX_NAME = 80


class Plotted:
    """`add` never raises, so that a chart cannot cost a bot its call."""

    def __init__(self) -> None:
        self.points: dict[str, float] = {}
        self._names: set[str] = set()
        self._warned: set[str] = set()

    def add(self, name: str, value: float | None) -> None:
        name = str(name)[:MAX_NAME]
        try:
            number = math.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError):
            self._warn("takes a name and then a number, and ignores anything else.")
            return
        if not math.isfinite(number):
            return
        if name not in self._names and len(self._names) == MAX_SERIES:
            self._warn(f"keeps the first {MAX_SERIES} series, and ignores the rest.")
            return
        self._names.add(name)
        self.points[name] = number

    def ahead_of(self, reply: bytes) -> bytes:
        points, self.points = self.points, {}
        return PLOTTED + encode(points).encode() + b"\t" + reply

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            print(f"state.plot {text}", file=sys.stderr)

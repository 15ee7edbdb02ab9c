"""Makes a bot's `time.sleep` return at once, since its clock is the tape's."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from time import sleep

from zorlek.sdk.harness.determinism import replace


class SleepSkipper:
    def __init__(self) -> None:
        self._skipped = 0.0
        self._caller = threading.get_ident()

    def install(self, undo: ExitStack) -> None:
        replace(undo, time, "sleep", self._sleep)

    def install_clocks(self, undo: ExitStack) -> None:
        """The monotonic clocks jump by the time skipped, so a bot that polls them sees it pass."""
        for name in ("monotonic", "perf_counter"):
            in_ns = f"{name}_ns"
            replace(undo, time, name, partial(self._seconds, getattr(time, name)))
            replace(undo, time, in_ns, partial(self._nanoseconds, getattr(time, in_ns)))

    def _sleep(self, seconds: float, /) -> None:
        # A background thread holds up no call, and would spin if its sleep were skipped.
        if threading.get_ident() != self._caller or not 0 <= seconds <= threading.TIMEOUT_MAX:
            sleep(seconds)  # which raises for a length that is out of range
            return
        self._skipped += float(seconds)
        if threading.active_count() > 1:
            sleep(0)  # gives the other threads a turn

    def _seconds(self, clock: Callable[[], float]) -> float:
        return clock() + self._skipped

    def _nanoseconds(self, clock: Callable[[], int]) -> int:
        return clock() + round(self._skipped * 1e9)

"""Lets `time.sleep` return at once in a replay, so that a sleeping bot is no slower to check."""

import signal
import threading
import time
from collections.abc import Callable
from functools import partial

_LONGEST = 1e9


class SleepSkipper:
    """The monotonic clocks jump by the time skipped, so a bot that polls them sees it pass."""

    def __init__(self) -> None:
        self.skipping = True
        self._skipped = 0.0
        self._real_sleep = time.sleep

    def install(self) -> None:
        time.sleep = self._sleep  # type: ignore[assignment]
        for name in ("monotonic", "perf_counter"):
            setattr(time, name, partial(self._seconds, getattr(time, name)))
            setattr(time, f"{name}_ns", partial(self._nanoseconds, getattr(time, f"{name}_ns")))

    def _sleep(self, seconds: float, /) -> None:
        # A bot with another thread or an alarm may be sleeping to wait for it.
        waits = threading.active_count() > 1 or signal.getitimer(signal.ITIMER_REAL)[0]
        if (
            self.skipping
            and not waits
            and isinstance(seconds, int | float)
            and 0 < seconds < _LONGEST
        ):
            self._skipped += seconds
        else:
            self._real_sleep(seconds)

    def _seconds(self, clock: Callable[[], float]) -> float:
        return clock() + self._skipped

    def _nanoseconds(self, clock: Callable[[], int]) -> int:
        return clock() + round(self._skipped * 1e9)

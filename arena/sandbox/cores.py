"""Keeps a busy caller and its bots on one core, where handing over costs least.

In lock-step only one of them runs at a time, so sharing a core loses nothing. A caller that
slows down, as a live one does, is let go again.
"""

import os
import random
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from arena.sandbox import usage
from arena.sandbox.meter import Meter

BUSY_CALLS_A_SECOND = 500
SECONDS_BETWEEN_MOVES = 0.5
SECONDS_TO_LET_GO = 0.25  # longer than a busy caller pauses to read the tape


@dataclass
class _Pinned:
    core: int
    allowed: set[int]
    bots: set[int] = field(default_factory=set)
    slow_for: float = 0.0


class Cores:
    def __init__(self) -> None:
        self._pinned: dict[int, _Pinned] = {}  # by the caller's thread id
        self._calls: dict[Meter, int] = {}
        self._idle: dict[int, float] = {}
        self._since_move = 0.0
        self._chance = random.Random()

    def arrange(self, meters: Iterable[Meter], elapsed: float) -> None:
        before, self._calls = self._calls, {meter: meter.calls for meter in meters}
        calls: dict[int, int] = defaultdict(int)
        bots: dict[int, set[int]] = defaultdict(set)
        for meter, count in self._calls.items():
            made = count - before.get(meter, 0)
            if (made or meter.caller in self._pinned) and meter.caller and meter.process.pid:
                calls[meter.caller] += made
                bots[meter.caller].add(meter.process.pid)
        busy = {caller for caller, count in calls.items() if count > BUSY_CALLS_A_SECOND * elapsed}
        for caller, pinned in [*self._pinned.items()]:
            pinned.slow_for = 0.0 if caller in busy else pinned.slow_for + elapsed
            if pinned.slow_for > SECONDS_TO_LET_GO:
                self.release(caller, bots[caller])
        for caller in busy:
            with suppress(OSError):
                self._pin(caller, bots[caller])
        self._since_move += elapsed
        if self._pinned and self._since_move > SECONDS_BETWEEN_MOVES:
            self._spread()

    def release(self, caller: int, bots: Iterable[int] = ()) -> None:
        if pinned := self._pinned.pop(caller, None):
            _confine([caller, *bots], pinned.allowed)

    def _pin(self, caller: int, bots: set[int]) -> None:
        if caller not in self._pinned:
            self._pinned[caller] = _Pinned(usage.core_of(caller), os.sched_getaffinity(caller))
        pinned = self._pinned[caller]
        if bots != pinned.bots:
            pinned.bots = bots
            _confine([caller, *bots], {pinned.core})

    def _spread(self) -> None:
        """Move to an idle core on the toss of a coin, so that two hosts on one core part."""
        before, self._idle = self._idle, usage.idle_seconds()
        enough, self._since_move = self._since_move / 2, 0.0
        idle = {core for core, was in before.items() if self._idle.get(core, 0) - was > enough}
        for caller, pinned in self._pinned.items():
            if (free := idle & pinned.allowed - {pinned.core}) and self._chance.random() < 0.5:
                pinned.core = self._chance.choice(sorted(free))
                idle.remove(pinned.core)
                _confine([caller, *pinned.bots], {pinned.core})


def _confine(threads: Iterable[int], cores: set[int]) -> None:
    for thread in threads:
        with suppress(OSError):
            os.sched_setaffinity(thread, cores)

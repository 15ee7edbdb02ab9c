"""The one thread that samples every sandbox of this process and collects what they print."""

import logging
import os
import random
import select
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena.engine.calls.player import Killed
from arena.sandbox import usage
from arena.sandbox.log import Log
from arena.sandbox.meter import Meter
from arena.sandbox.process import JailedProcess
from zorlek.lib.errors import PlatformError
from zorlek.sdk.harness.pipes import PIPE_BYTES

BUSY_CALLS_A_SECOND = 500
SECONDS_BETWEEN_MOVES = 0.5
SECONDS_TO_UNPIN = 0.25  # longer than a busy caller pauses to read the tape


if sys.platform == "linux":
    import resource

logger = logging.getLogger(__name__)

# How soon to drain again after a bot has printed a lot, so that it is not left waiting.
FLOOD_PAUSE = 0.001


class Watcher:
    def __init__(self) -> None:
        self._meters: dict[int, Meter] = {}  # by the pipe that it prints to
        self._cores = CorePinner()
        self._changed = threading.Condition()
        # A sandbox dies with the thread that started it, so that thread must outlive any caller.
        self._launcher = ThreadPoolExecutor(1, "sandbox-launcher")
        threading.Thread(target=self._watch, name="sandbox-watcher", daemon=True).start()

    def launch(self, runtime: Path | None, log: Log, timeout: float, ts: int) -> Meter:
        try:
            process = self._launcher.submit(_start, runtime, log).result()
        except OSError as error:
            raise PlatformError(f"The sandbox did not start: {error}") from error
        meter = Meter(process, timeout, ts)
        with self._changed:
            self._meters[process.prints] = meter
            self._changed.notify()
        return meter

    def close(self, meter: Meter) -> None:
        with self._changed:
            del self._meters[meter.process.prints]
            if meter.caller:
                others = [m.process.pid for m in self._meters.values() if m.caller == meter.caller]
                self._cores.release(meter.caller, filter(None, others))
        meter.process.close()

    def interrupt(self, pid: int, sentence: str) -> None:
        """From any thread, have a bot print its stack, and end its call as a timeout."""
        with self._changed:
            for meter in self._meters.values():
                if meter.process.pid == pid and not meter.verdict:
                    meter.verdict, meter.needs_check = Killed("timeout", sentence), True
                    meter.process.request_stack_dump()  # the next sample kills it

    def _watch(self) -> None:
        sampled_at = time.monotonic()
        while True:
            with self._changed:
                while not self._meters:
                    self._changed.wait()
                    sampled_at = time.monotonic()
                period = min(meter.period for meter in self._meters.values())
                flooded = False
                try:
                    flooded = self._drain()
                    if (elapsed := time.monotonic() - sampled_at) >= period:
                        sampled_at += elapsed
                        self._sample(elapsed)
                except Exception as error:
                    self._give_up(error)
            time.sleep(FLOOD_PAUSE if flooded else period)

    def _drain(self) -> bool:
        pipes = select.poll()
        for pipe in self._meters:
            pipes.register(pipe, select.POLLIN)
        drained = [self._meters[pipe].process.drain() for pipe, _ in pipes.poll(0)]
        return max(drained, default=0) > PIPE_BYTES // 4

    def _sample(self, elapsed: float) -> None:
        for meter in self._meters.values():
            meter.sample(elapsed)
        self._cores.arrange(self._meters.values(), elapsed)

    def _give_up(self, error: Exception) -> None:
        """End every bot with a platform error, since none may run unwatched."""
        logger.exception("The sandbox watcher failed")
        for meter in self._meters.values():
            meter.verdict = meter.verdict or PlatformError(f"The sandbox watcher failed: {error}")
            meter.process.kill()


def _start(runtime: Path | None, log: Log) -> JailedProcess:
    if sys.platform == "linux":
        # A sandbox holds four pipes, and the usual soft limit is 1,024 files.
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    return JailedProcess(runtime, log)


_watchers: dict[int, Watcher] = {}
_lock = threading.Lock()


def watcher() -> Watcher:
    """One per process: threads do not survive a fork, so a forked worker gets its own."""
    with _lock:
        if os.getpid() not in _watchers:
            _watchers[os.getpid()] = Watcher()
        return _watchers[os.getpid()]


@dataclass
class _Pinned:
    core: int
    allowed: set[int]
    bots: set[int] = field(default_factory=set)
    slow_for: float = 0.0


class CorePinner:
    """Pins a busy calling thread and its bots to one core, until the thread slows down.

    They take turns to run, so one core is enough, and switching on one core is cheapest.
    """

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
            if pinned.slow_for > SECONDS_TO_UNPIN:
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
        """Move to an idle core half of the time, so that two hosts on one core separate."""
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

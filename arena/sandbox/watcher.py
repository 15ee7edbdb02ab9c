"""The one thread that samples every sandbox of this process and drains what they print."""

import logging
import os
import select
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena.sandbox.cores import Cores
from arena.sandbox.log import Log
from arena.sandbox.meter import Meter
from arena.sandbox.process import JailedProcess
from zorlek.errors import PlatformError
from zorlek.sdk.harness.frames import PIPE_BYTES

if sys.platform == "linux":
    import resource

logger = logging.getLogger(__name__)

# How soon to drain again after a bot has printed a lot, so that it is not left waiting.
FLOOD_NAP = 0.001


class Watcher:
    def __init__(self) -> None:
        self._meters: dict[int, Meter] = {}  # by the pipe that it prints to
        self._cores = Cores()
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
            time.sleep(FLOOD_NAP if flooded else period)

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
        """No bot may run unwatched, and none is to blame."""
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
    """This process's. Threads do not survive a fork, so a forked worker gets its own."""
    with _lock:
        if os.getpid() not in _watchers:
            _watchers[os.getpid()] = Watcher()
        return _watchers[os.getpid()]

"""Enforces one bot's limits. The watcher thread takes the samples, so calls are not slowed."""

import threading
from contextlib import suppress

from arena.engine.calls.player import Killed
from arena.sandbox import limits, usage
from arena.sandbox.limits import Budget
from arena.sandbox.process import JailedProcess
from zorlek.lib.errors import PlatformError

LAUNCH_SECONDS = 300
MAX_PERIOD = 0.025
# A longer gap between samples means that we were held up, perhaps with the whole machine.
MAX_GAP = 0.25
# Memory cannot grow far on less CPU than this, so 200 idle bots cost almost nothing to watch.
CPU_BETWEEN_MEMORY_CHECKS = 0.005
# Waiting is only estimated, to predict how long a replay will take.
SECONDS_BETWEEN_WAIT_SAMPLES = 0.1


class Meter:
    """The calling thread writes `ts`, `calls`, `waiting`, `caller` and `needs_check`."""

    def __init__(self, process: JailedProcess, timeout: float, ts: int) -> None:
        self.process = process
        self.period = min(MAX_PERIOD, max(timeout / 20, 0.002))
        self.ts = ts
        self.calls = 0
        self.waiting = False
        self.caller: int | None = None
        self.needs_check = True  # the caller must check the meter after this call
        self.verdict: Killed | PlatformError | None = None
        self.cpu_seconds = self.waited_seconds = self._unsampled = 0.0
        self.checkpoint_seconds = 0.0  # the last save or restore, costed as a call
        self._timeout, self._memory = timeout, limits.MEMORY_BYTES
        self._budget: Budget | None = None
        self._set_aside: tuple[Budget | None, int] = (None, self._memory)
        self._launching = self._memory_checked_at = 0.0
        self._call_seen: int | None = None
        self._peak_counts = True
        self._lock = threading.Lock()

    def start(self, factor: int) -> None:
        """Charge from now on, with a full budget and `factor` times the caps."""
        self._charge_to(Budget(self._timeout, factor, self.ts), limits.MEMORY_BYTES * factor)

    def begin_checkpoint(self) -> None:
        """Set the bot's budget aside, so that a checkpoint neither spends nor refills it."""
        factor = limits.REPLAY_FACTOR
        self._set_aside = self._budget, self._memory
        budget = Budget(limits.CHECKPOINT_TIMEOUT_S, factor, self.ts)
        self._charge_to(budget, limits.MEMORY_BYTES * factor)

    def end_checkpoint(self) -> None:
        self.checkpoint_seconds = self._budget.used if self._budget else 0.0
        self._charge_to(*self._set_aside)

    def _charge_to(self, budget: Budget | None, memory: int) -> None:
        with self._lock, suppress(OSError):
            self._budget, self._memory = budget, memory
            self.process.limit_memory(memory)
            self.cpu_seconds = usage.cpu_seconds(self._pid)
            # A peak under the doubled caps of a replay must not end the run that follows it.
            self._peak_counts = usage.footprint(self._pid).peak_bytes < 0.9 * self._memory

    def sample(self, elapsed: float) -> None:
        with self._lock:
            try:
                if self.verdict is not None:
                    self.process.kill()
                elif self._budget is None:
                    self._await_launch(min(elapsed, MAX_GAP))
                elif self.waiting or usage.cpu_seconds(self._pid) != self.cpu_seconds:
                    self._charge(self._budget, min(elapsed, MAX_GAP))
                self._sample_waiting(min(elapsed, MAX_GAP))
            except OSError:
                pass  # it has ended, and its caller will find out why

    def check_memory(self) -> None:
        """Called after a long call, so that a peak at its very end is charged to that call."""
        with self._lock, suppress(OSError):
            if self.verdict is None:
                self._check_memory(usage.cpu_seconds(self._pid))

    @property
    def _pid(self) -> int:
        assert self.process.pid is not None
        return self.process.pid

    def _await_launch(self, elapsed: float) -> None:
        self._launching += elapsed
        if self._launching > LAUNCH_SECONDS:
            self.verdict = PlatformError("The sandbox did not start in time.")

    def _charge(self, budget: Budget, elapsed: float) -> None:
        before, self.cpu_seconds = self.cpu_seconds, usage.cpu_seconds(self._pid)
        cpu, asleep = self.cpu_seconds - before, 0.0
        call = self.calls if self.waiting else None
        if call is None or call != self._call_seen:
            self._call_seen = call
            budget.next_call()
        else:
            self.needs_check = True
            if (
                usage.is_asleep(self._pid)
                and self.process.reply_is_pending()
                and self._still_in(call)
            ):
                asleep = elapsed
        budget.spend(self.ts, cpu, asleep)
        if budget.left < 0:
            self._set_verdict("timeout", "The bot overspent its time budget.")
            self.process.request_stack_dump()  # the next sample kills it
        else:
            self._check_memory(self.cpu_seconds)

    def _sample_waiting(self, elapsed: float) -> None:
        self._unsampled += elapsed
        if self._unsampled >= SECONDS_BETWEEN_WAIT_SAMPLES:
            period, self._unsampled = self._unsampled, 0.0
            if self.waiting and self.process.reply_is_pending() and usage.is_waiting(self._pid):
                self.waited_seconds += period

    def _still_in(self, call: int) -> bool:
        return self.waiting and self.calls == call

    def _check_memory(self, cpu_seconds: float) -> None:
        if cpu_seconds - self._memory_checked_at < CPU_BETWEEN_MEMORY_CHECKS:
            return
        self._memory_checked_at = cpu_seconds
        used = usage.footprint(self._pid)
        if (used.peak_bytes if self._peak_counts else used.resident_bytes) > self._memory:
            excess = f"{self._memory // limits.MB} MB of memory"
        elif used.threads > limits.THREADS:
            excess = f"{limits.THREADS} threads"
        elif used.tmp_bytes > limits.TMP_BYTES or used.tmp_files > limits.TMP_FILES:
            excess = f"{limits.TMP_BYTES // limits.MB} MB or {limits.TMP_FILES:,} files in /tmp"
        else:
            return
        self._set_verdict("memory", f"The bot used more than {excess}.")
        self.process.kill()

    def _set_verdict(self, cause: str, sentence: str) -> None:
        self.verdict = Killed(cause, sentence)
        self.needs_check = True

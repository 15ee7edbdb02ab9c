"""What a bot may use. The time limit is a season's setting, `tick_timeout_s`."""

from zorlek.sdk.harness import checkpoint

MB = 1024 * 1024

MEMORY_BYTES = 512 * MB
TMP_BYTES = 64 * MB
CPU_SHARE = 0.5
LOG_BYTES = MB
# Both cost the kernel memory that no other figure counts.
TMP_FILES = 20_000
THREADS = 256
# A replay multiplies time and memory by this. /tmp stays as it is, because a bot can see it fill.
REPLAY_FACTOR = 2
# Saving or restoring a bot has a replay's memory, and this many seconds that are not the bot's own.
CHECKPOINT_TIMEOUT_S = 15
CHECKPOINT_BYTES = checkpoint.MAX_BYTES + MB  # with its framing


class Budget:
    """A token bucket of CPU seconds, which limits both the average use and the longest call.

    Sleeping is charged at half rate. Time spent waiting for a free CPU is not charged.
    """

    def __init__(self, timeout: float, factor: int, ts: int) -> None:
        self._rate = CPU_SHARE * factor
        self._capacity = self.left = timeout * self._rate
        self._ts = ts
        self._cpu = self._asleep = 0.0  # of the call in progress

    @property
    def used(self) -> float:
        return self._capacity - self.left

    def next_call(self) -> None:
        self._cpu = self._asleep = 0.0

    def spend(self, ts: int, cpu: float, asleep: float = 0.0) -> None:
        """Earn the tape's seconds up to `ts`, and pay for the time used since the last spend."""
        paid = self._cost()
        self._cpu += cpu
        self._asleep += asleep
        earned, self._ts = (ts - self._ts) * self._rate, ts
        self.left = min(self._capacity, self.left + earned - (self._cost() - paid))

    def _cost(self) -> float:
        return max(self._cpu, (self._cpu + self._asleep) / 2)

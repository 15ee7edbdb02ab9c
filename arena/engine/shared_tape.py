"""Caches a tape's latest blocks, so that runs which advance together read each block once."""

from collections import deque
from collections.abc import Iterator
from threading import Lock

from arena.tape.block import Block, TapeSource


class SharedTape:
    def __init__(self, tape: TapeSource) -> None:
        self.first_ts, self.last_ts, self.markets = tape.first_ts, tape.last_ts, tape.markets
        self.origin, self.step, self.signals = tape.origin, tape.step, tape.signals
        self._tape = tape
        self._kept: deque[Block] = deque(maxlen=2)
        self._reader: Iterator[Block] = iter(())
        self._lock = Lock()

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        ts = self.first_ts if since is None else since
        while ts <= self.last_ts and (block := self._block_at(ts)) is not None:
            yield block.between(ts, block.last_ts)
            ts = block.last_ts + 1

    def _block_at(self, ts: int) -> Block | None:
        with self._lock:
            for kept in self._kept:
                if kept.first_ts <= ts <= kept.last_ts:
                    return kept
            follows = bool(self._kept) and self._kept[-1].last_ts + 1 == ts
            block = next(self._reader, None) if follows else None
            if block is None:
                self._reader = self._tape.blocks(ts)
                block = next(self._reader, None)
            if block is not None:
                self._kept.append(block)
            return block

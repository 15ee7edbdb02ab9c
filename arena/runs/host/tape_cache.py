"""A host's cache of a live tape, so that each hour is decoded once for all of its runs."""

from collections.abc import Iterator
from functools import partial

from arena.runs.database import Runner
from arena.tape.block import Block, TapeSource
from arena.tape.slices import cut, join, until
from seasons.rules import HOUR

# The hours that may still be in small chunks, which are slow to read, and a few more.
HOURS_KEPT = 56
ROWS_KEPT = 2_000_000  # about 120 MB, which a rolling tape can reach in far fewer hours


class TapeCache:
    """Decoded hours of one tape. Only the database thread changes it."""

    def __init__(self, tape: TapeSource) -> None:
        self.tape = tape
        self._hours: dict[int, Block] = {}

    def cached(self, ts: int) -> Block | None:
        block = self._hours.get(ts // HOUR)
        return block if block is not None and ts <= block.last_ts else None

    def load(self, ts: int) -> Block | None:
        """The hour with second `ts`, as far as it is sealed. None if that second is not."""
        if (block := self.cached(ts)) is not None:
            return block
        hour = ts // HOUR
        blocks = [self._hours[hour]] if hour in self._hours else []
        since = blocks[0].last_ts + 1 if blocks else hour * HOUR
        blocks += until(self.tape.blocks(since), (hour + 1) * HOUR - 1)
        if blocks:
            self._hours[hour] = join(blocks)
            self._evict(keep={hour, max(self._hours)})
        return self.cached(ts)

    def _evict(self, keep: set[int]) -> None:
        for hour in sorted(self._hours.keys() - keep):
            if len(self._hours) > HOURS_KEPT or sum(map(len, self._hours.values())) > ROWS_KEPT:
                del self._hours[hour]


class HostedTape:
    """The tape that one group reads: from the cache, or else through the database thread."""

    def __init__(self, cache: TapeCache, via_db: Runner) -> None:
        tape = cache.tape
        self.first_ts, self.last_ts = tape.first_ts, tape.last_ts
        self.markets, self.origin = tape.markets, tape.origin
        self.step, self.signals = tape.step, tape.signals
        self._cache, self._via_db = cache, via_db

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        ts = self.first_ts if since is None else max(since, self.first_ts)
        while ts <= self.last_ts:
            block = self._cache.cached(ts)
            if block is None and (block := self._via_db(partial(self._cache.load, ts))) is None:
                return
            yield from cut([block], ts)
            ts = block.last_ts + 1

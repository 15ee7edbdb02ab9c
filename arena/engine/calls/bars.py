"""Makes the bars that a bot asks for, straight from the tape.

It is only a cache: an answer depends on the tape and the clock alone. So a bot that asks for no
bars pays nothing, and one that is rebuilt or restored loses none.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.engine.calls.shown_markets import ShownMarkets
from arena.tape.block import UNRESOLVED, Block, TapeSource
from arena.tape.slices import until
from seasons.rules import HOUR, ONE
from zorlek.sdk.bars import MAX_BARS, MAX_LENGTHS, MAX_MARKETS, MAX_SECONDS

# Passes over the tape that cost a bot none of its time. An honest build needs fewer.
FREE_PASSES = 256
# Each new market costs a pass over the tape, so past this many, 50% more are sampled in advance.
FEW_MARKETS = 4

# A period's start, the second and mark of its first row, then its highest, lowest and last mark.
_Period = tuple[int, int, int, int, int, int]
# A series and "", or "" and a market that is in none. A series' next market then needs no pass.
_Group = tuple[str, str]


class BarFeed:
    def __init__(self, tape: TapeSource, shown: ShownMarkets) -> None:
        """Any market that is not `shown` gets no bars, so a request cannot reveal future ones."""
        self._tape, self._shown = tape, shown
        self._samplers: dict[int, _Sampler] = {}
        self._passes = 0

    @property
    def is_overused(self) -> bool:
        return self._passes > FREE_PASSES

    def __call__(self, ts: int, request: Any) -> list[list[tuple[float, ...]]]:
        """Bars finished by second `ts`. The request is the bot's own, so it may be anything."""
        match request:
            case [list(names), int(seconds), int(depth), int(count)] if (
                1 <= seconds <= MAX_SECONDS
                and 1 <= count <= depth <= MAX_BARS
                and len(names) <= min(MAX_MARKETS, MAX_BARS // count)
                and all(type(name) is str for name in names)
            ):
                stop = ts - ts % seconds
                depth = min(1 << (depth - 1).bit_length(), MAX_BARS)
                wanted = {_group(self._tape, name) for name in names if name in self._shown.markets}
                sampler = self._sampler(wanted, seconds, depth, stop)
                sampler.read_until(stop)
                start, markets = stop - count * seconds, map(self._shown.markets.get, names)
                return [sampler.bars(each.number, start, stop) if each else [] for each in markets]
        return []

    def _sampler(self, wanted: set[_Group], seconds: int, depth: int, stop: int) -> "_Sampler":
        sampler = self._samplers.pop(seconds, None)
        if sampler is None or sampler.depth < depth or not wanted <= sampler.groups:
            if sampler:
                wanted, depth = self._widened(sampler.groups, wanted), max(depth, sampler.depth)
            start = stop - depth * seconds
            sampler = _Sampler(self._tape, self._shown, wanted, seconds, depth, start)
            self._passes += 1
        self._samplers[seconds] = sampler
        if len(self._samplers) > MAX_LENGTHS:
            del self._samplers[next(iter(self._samplers))]
        return sampler

    def _widened(self, groups: set[_Group], wanted: set[_Group]) -> set[_Group]:
        both = groups | wanted
        if both == groups or len(groups) < FEW_MARKETS:
            return both
        names = chain(self._shown.markets, list(self._tape.markets))
        others = dict.fromkeys(_group(self._tape, name) for name in names)
        return both.union(islice((each for each in others if each not in both), len(groups) // 2))


def _group(tape: TapeSource, market_id: str) -> _Group:
    series = tape.markets[market_id].series
    return (series, "") if series else ("", market_id)


class _Sampler:
    """For one length of bar, the periods in which a market of `groups` had a row, `depth` back."""

    def __init__(
        self,
        tape: TapeSource,
        shown: ShownMarkets,
        groups: set[_Group],
        seconds: int,
        depth: int,
        start: int,
    ) -> None:
        self.groups, self.depth = groups, depth
        self._is_sampled = np.zeros(0, bool)  # by market number
        self._tape, self._shown, self._seconds = tape, shown, seconds
        self._periods: dict[int, list[_Period]] = {}
        self._resolved_at: dict[int, int] = {}
        self._blocks: Iterator[Block] = iter(())
        self._next_ts = max(start, tape.first_ts)
        self._find_standing_marks(start)

    def read_until(self, stop: int) -> None:
        while self._next_ts < stop:
            block = next(self._blocks, None)
            if block is None:  # a live tape may have grown since
                self._blocks = self._tape.blocks(self._next_ts)
                block = next(self._blocks)
            self._add(block, stop - self.depth * self._seconds)
            self._forget_left()
            self._next_ts = block.last_ts + 1

    def bars(self, market: int, start: int, stop: int) -> list[tuple[float, ...]]:
        periods = self._periods.get(market, [])
        place = bisect_left(periods, start, key=itemgetter(0))
        standing = periods[place - 1][-1] if place else None
        bars: list[tuple[float, ...]] = []
        for ts in range(start, min(stop, self._resolved_at.get(market, stop) + 1), self._seconds):
            if place < len(periods) and periods[place][0] == ts:
                _, first_ts, first, high, low, last = periods[place]
                opening = first if standing is None or first_ts == ts else standing
                high, low = max(high, opening), min(low, opening)
                bars.append((ts, opening / ONE, high / ONE, low / ONE, last / ONE))
                place, standing = place + 1, last
            elif standing is not None:
                bars.append((ts, *[standing / ONE] * 4))
        return bars

    def _sampled(self) -> NDArray[np.bool_]:
        tape = self._tape
        if len(self._is_sampled) < len(tape.markets):  # a live tape grows
            names = list(tape.markets)  # another thread may be adding to them
            self._is_sampled = np.array([_group(tape, m) in self.groups for m in names])
        return self._is_sampled

    def _add(self, block: Block, oldest: int) -> None:
        rows = np.flatnonzero(self._sampled()[block.market])
        if not len(rows):
            return
        self._note_resolutions(block)
        order = rows[np.argsort(block.market[rows], kind="stable")]
        market, ts, mark = block.market[order], block.ts[order], block.mark[order]
        period = ts - ts % self._seconds
        changes = (market[1:] != market[:-1]) | (period[1:] != period[:-1])
        first = np.flatnonzero(np.concatenate([[True], changes]))
        high, low = np.maximum.reduceat(mark, first), np.minimum.reduceat(mark, first)
        last = mark[np.append(first[1:], len(mark)) - 1]
        columns = (period[first], ts[first], mark[first], high, low, last)
        found: list[_Period] = list(zip(*(column.tolist() for column in columns), strict=True))
        numbers, starts = (each.tolist() for each in np.unique(market[first], return_index=True))
        for number, start, stop in zip(numbers, starts, [*starts[1:], None], strict=True):
            periods, new = self._periods.setdefault(number, []), found[start:stop]
            if periods and periods[-1][0] == new[0][0]:  # it began in an earlier block
                old, (*_, top, bottom, close) = periods.pop(), new[0]
                new[0] = (*old[:3], max(old[3], top), min(old[4], bottom), close)
            periods += new
            # The last period before the oldest holds the mark that still stands.
            del periods[: max(0, bisect_left(periods, oldest, key=itemgetter(0)) - 1)]

    def _note_resolutions(self, block: Block) -> None:
        for row in np.flatnonzero(block.payout != UNRESOLVED):
            self._resolved_at[int(block.market[row])] = int(block.ts[row])

    def _forget_left(self) -> None:
        shown = {each.number for each in self._shown.markets.values()}
        for number, ts in list(self._resolved_at.items()):
            if ts <= self._shown.ts and number not in shown:
                del self._resolved_at[number]
                self._periods.pop(number, None)

    def _find_standing_marks(self, start: int) -> None:
        """Search back from `start` in growing steps, until each market open by then has a row."""
        stop, span = start, HOUR
        sampled = self._sampled()
        shown = [each for each in self._shown.markets.values() if sampled[each.number]]
        while any(each.entered_ts < stop and each.number not in self._periods for each in shown):
            since = max(self._tape.first_ts, stop - span)
            marks: dict[int, int] = {}
            for block in until(self._tape.blocks(since), stop - 1):
                self._note_resolutions(block)
                numbers, rows = np.unique(block.market[::-1], return_index=True)
                marks.update(zip(numbers.tolist(), block.mark[::-1][rows].tolist(), strict=True))
            for number, mark in marks.items():
                if self._sampled()[number]:
                    standing = (start - 1, start - 1, mark, mark, mark, mark)
                    self._periods.setdefault(number, [standing])
            stop, span = since, span * 4
        self._forget_left()

"""A part of a tape: some of its seconds, for some of its markets."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import UNRESOLVED, Block, MarketInfo, Origin, TapeSource, signals_within
from arena.tape.signals import Signals
from arena.tape.slices import cut, join, take, until
from arena.tape.summary import format_span
from zorlek.lib.cells import Style
from zorlek.lib.errors import InputError


@dataclass(frozen=True)
class Part:
    whole: TapeSource
    opening: Block  # the first second, with each market's standing row
    last_ts: int
    markets: Mapping[str, MarketInfo]

    @property
    def first_ts(self) -> int:
        return self.opening.first_ts

    @property
    def origin(self) -> Origin:
        return self.whole.origin

    @property
    def step(self) -> int:
        return self.whole.step

    @cached_property
    def signals(self) -> Signals:
        return signals_within(self, self.whole.signals)

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        kept = np.array([name in self.markets for name in self.whole.markets], bool)
        numbers = (np.cumsum(kept) - 1).astype(np.uint16)
        rest = until(self.whole.blocks(max(since or 0, self.first_ts + 1)), self.last_ts)
        for block in cut(chain([self.opening], rest), since):
            block = take(block, kept[block.market])
            yield replace(block, market=numbers[block.market])


def cut_tape(
    source: TapeSource,
    start: int | None = None,
    stop: int | None = None,
    markets: Collection[str] = (),
) -> TapeSource:
    """The seconds from `start` up to but not including `stop`, for these markets or all.

    The part starts on the tape's grid, with each market's standing quote and each standing signal.
    A market that resolved before it, or has its first row after it, is left out.
    """
    first_ts = source.first_ts if start is None else max(start, source.first_ts)
    first_ts += (source.first_ts - first_ts) % source.step
    last_ts = source.last_ts if stop is None else min(stop - 1, source.last_ts)
    if first_ts > last_ts:
        span = format_span(source.first_ts, source.last_ts)
        raise InputError(f"The tape has no second between those times. It runs from {span}.")
    for name in markets:
        if name not in source.markets:
            close = "".join(
                f" Is it {each}?" for each in get_close_matches(name, source.markets, 1)
            )
            raise InputError(f"The tape has no market called {name!r}.{close}")
    if not markets and (first_ts, last_ts) == (source.first_ts, source.last_ts):
        return source
    opening = _opening(source, first_ts)
    present = set(opening.market.tolist())
    for block in until(source.blocks(first_ts), last_ts):
        present.update(np.unique(block.market).tolist())
    kept = {
        name: info
        for number, (name, info) in enumerate(source.markets.items())
        if number in present and (not markets or name in markets)
    }
    if absent := [name for name in markets if name not in kept]:
        raise InputError(f"{absent[0]} resolved before those times, or opened after them.")
    if not kept:
        raise InputError("No market is open between those times.")
    return Part(source, opening, last_ts, kept)


def parse_moment(text: str | None, label: str) -> int | None:
    """Unix seconds from a date, a date and time or a Unix time. Messages call it `label`."""
    if text is None:
        return None
    try:
        return int(Style().instant(text.strip()))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{label} {text[:40]!r} {error}.") from error


def _opening(source: TapeSource, ts: int) -> Block:
    """The second `ts`, with the latest row of each market that had not resolved before it."""
    standing: list[Block] = []
    for block in until(source.blocks(), ts):
        rows = join([*standing, block])
        standing = [take(rows, _latest(rows))]
    rows = standing[0]
    rows = take(rows, (rows.payout == UNRESOLVED) | (rows.ts == ts))
    return replace(rows, first_ts=ts, last_ts=ts, ts=np.full(len(rows), ts, np.int64))


def _latest(block: Block) -> NDArray[np.intp]:
    """Each market's last row, in the order of the markets."""
    return len(block) - 1 - np.unique(block.market[::-1], return_index=True)[1]

"""Cutting and joining blocks. Where a tape is cut never changes its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import COLUMNS, MAX_ROWS, Block
from seasons.rules import DAY


def join(blocks: Sequence[Block]) -> Block:
    """Consecutive blocks as one."""
    if len(blocks) == 1:
        return blocks[0]
    columns = {name: np.concatenate([getattr(b, name) for b in blocks]) for name in COLUMNS}
    return Block(blocks[0].first_ts, blocks[-1].last_ts, **columns)


def take(block: Block, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Block:
    """The same seconds with only these rows, in this order."""
    return replace(block, **{name: getattr(block, name)[rows] for name in COLUMNS})


def cut(blocks: Iterable[Block], since: int | None = None) -> Iterator[Block]:
    """The seconds from `since`, cut at each midnight and wherever a block has too many rows."""
    for block in blocks:
        first = block.first_ts if since is None else max(since, block.first_ts)
        while first <= block.last_ts:
            part = block.between(first, min(block.last_ts, end_of_day(first)))
            if len(part) > MAX_ROWS:
                part = part.between(first, int(part.ts[MAX_ROWS]) - 1)
            yield part
            first = part.last_ts + 1


def gather(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join consecutive small blocks, up to MAX_ROWS rows each."""
    held: list[Block] = []
    rows = 0
    for block in blocks:
        if held and rows + len(block) > MAX_ROWS:
            yield join(held)
            held, rows = [], 0
        held.append(block)
        rows += len(block)
    if held:
        yield join(held)


def until(blocks: Iterable[Block], last_ts: int) -> Iterator[Block]:
    """The seconds up to and including `last_ts`."""
    for block in blocks:
        if block.first_ts <= last_ts:
            yield block.between(block.first_ts, min(block.last_ts, last_ts))
        if block.last_ts >= last_ts:
            return


def end_of_day(ts: int) -> int:
    return ts - ts % DAY + DAY - 1

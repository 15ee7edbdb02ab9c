"""Finding the second at which a copy of a tape was changed, from 16 bytes for each hour.

Each row is mixed into a 64-bit number. An hour keeps their sum, and their sum weighted by the
second within the hour. If the rows of one second change, the first sum moves by some d and the
second by d times that second, so dividing finds it. This only locates a change: SHA-256 detects it.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from arena.tape.block import COLUMNS, Block
from seasons.rules import HOUR

_WORD = 2**64
_ODD = np.uint64(0x9E3779B97F4A7C15)


def hourly(blocks: Iterable[Block]) -> dict[int, str]:
    """Each hour that has rows, by its first second, with its two sums in hex."""
    sums: dict[int, tuple[int, int]] = {}
    for block in blocks:
        if not len(block):
            continue
        mixed, second = _mix(block), block.ts % HOUR
        hours, starts = np.unique(block.ts - second, return_index=True)
        plain = np.add.reduceat(mixed, starts).tolist()
        weighted = np.add.reduceat(mixed * second.astype(np.uint64), starts).tolist()
        for hour, one, other in zip(hours.tolist(), plain, weighted, strict=True):
            before = sums.get(hour, (0, 0))
            sums[hour] = (before[0] + one) % _WORD, (before[1] + other) % _WORD
    return {hour: f"{plain:016x}{weighted:016x}" for hour, (plain, weighted) in sums.items()}


def first_change(recorded: Mapping[int, str], found: Mapping[int, str]) -> tuple[int, int] | None:
    """The first and last second between which the first change lies: one second, or an hour."""
    for hour in sorted({*recorded, *found}):
        (plain, weighted), (plain_now, weighted_now) = (
            divmod(int(sums.get(hour, "0"), 16), _WORD) for sums in (recorded, found)
        )
        moved, weighted_moved = plain_now - plain, weighted_now - weighted
        if moved or weighted_moved:
            fits = [s for s in range(HOUR) if (moved * s - weighted_moved) % _WORD == 0]
            return (hour + fits[0], hour + fits[0]) if len(fits) == 1 else (hour, hour + HOUR - 1)
    return None


def _mix(block: Block) -> np.ndarray:
    mixed = np.zeros(len(block), np.uint64)
    for name in COLUMNS:
        column = getattr(block, name)
        if column.dtype.kind == "f":
            column = np.where(np.isnan(column), -1.0, column).view(np.int64)
        mixed = (mixed ^ column.astype(np.uint64)) * _ODD
        mixed ^= mixed >> np.uint64(32)
    return mixed

"""Likeness of order streams: the share of two bots' orders that both sent in the same second.

Sizes are left out, because scaling them is the cheapest disguise. A season's stream can hold
millions of orders, so each is cut down to the seconds that come first in one fixed shuffle. Two
samples then cover the same seconds, as far as the shorter one goes.
"""

import heapq
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

THRESHOLD = 0.8
SAMPLED_SECONDS = 500
# Bots that seldom act agree by chance: many buy in the first second and then hold.
MIN_SECONDS = 20

_WORD = 2**32
_SHUFFLE = 0x9E3779B1  # odd, so no two seconds take the same place

Orders = Sequence[Sequence[Any]]  # each has the fields of an `Order`, as the bot gave them


class Likeness(NamedTuple):
    similarity: float
    seconds: list[int]  # sampled ones in which the bots sent the same order


@dataclass(frozen=True)
class Sample:
    keys: NDArray[np.uint64]  # sorted: a second's place in the shuffle, then one order's hash
    seconds: NDArray[np.int64]
    last_place: int
    last_ts: int
    orders: dict[int, list[str]]

    @classmethod
    def of(
        cls,
        calls: Iterable[tuple[int, bytes]],
        read: Callable[[bytes], Orders],
        last_ts: int,
        earlier: dict[int, list[str]] | None = None,
    ) -> Self:
        """`calls` are the seconds with orders. Only the sampled ones are given to `read`.

        `earlier` is the `orders` of a sample of the calls before these.
        """
        earlier = earlier or {}
        candidates = chain(((ts, b"") for ts in earlier), calls)
        chosen = heapq.nsmallest(SAMPLED_SECONDS, candidates, key=lambda call: _place(call[0]))
        orders = {
            ts: earlier[ts] if ts in earlier else sorted({*map(_describe, read(raw))} - {""})
            for ts, raw in chosen
        }
        pairs = {
            _place(ts) * _WORD + zlib.crc32(order.encode()): ts
            for ts, sent in orders.items()
            for order in sent
        }
        last_place = _place(chosen[-1][0]) if len(chosen) == SAMPLED_SECONDS else _WORD - 1
        keys = np.array(sorted(pairs), np.uint64)
        seconds = np.array([pairs[key] for key in keys.tolist()], np.int64)
        return cls(keys, seconds, last_place, last_ts, orders)


def likeness(a: Sample, b: Sample) -> Likeness:
    """Over the time that both have run. It is 0 where they share too few seconds to tell."""
    last_key = np.uint64(min(a.last_place, b.last_place) * _WORD + _WORD - 1)
    last_ts = min(a.last_ts, b.last_ts)
    in_a, in_b = ((sample.keys <= last_key) & (sample.seconds <= last_ts) for sample in (a, b))
    ours, theirs = a.keys[in_a], b.keys[in_b]
    if not len(theirs):
        return Likeness(0.0, [])
    shared = theirs.take(theirs.searchsorted(ours), mode="clip") == ours
    seconds = np.unique(a.seconds[in_a][shared]).tolist()
    if len(seconds) < MIN_SECONDS:
        return Likeness(0.0, seconds)
    return Likeness(float(shared.sum() / (len(ours) + len(theirs) - shared.sum())), seconds)


def _place(ts: int) -> int:
    return ts * _SHUFFLE % _WORD


def _describe(order: Sequence[Any]) -> str:
    kind, market_id, side, _, limit, outcome, *_ = order
    if kind not in ("book", "offer"):
        return ""
    price = f"{limit:.4f}" if isinstance(limit, float) else "any price"
    text = f"{'offer to ' * (kind == 'offer')}{side} {outcome} in {market_id} at {price}"
    return ascii(text[:300])[1:-1]

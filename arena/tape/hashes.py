"""A tape's content hash, which is the same however the tape is cut, compressed or stored.

Each UTC day is hashed on its own, so a live season can publish its days as they end.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import groupby

import numpy as np

from arena.tape.block import COLUMNS, Block, MarketInfo, TapeSource
from arena.tape.slices import cut

VERSION = "zorlek-tape-hash-1"
_TYPES = ("<i8", "<u2", "<i4", "<i4", "<i4", "<f8", "<f8", "<f8", "<f8", "<i4")
_ROW = np.dtype(list(zip(COLUMNS, _TYPES, strict=True)))


def tape_hash(source: TapeSource) -> str:
    return hash_of_days(source, day_hashes(source))


def hash_of_days(source: TapeSource, days: Mapping[str, str]) -> str:
    """The whole tape's hash, from the hashes of all its days. It covers what bots can see."""
    markets = [[name, *_facts(info)] for name, info in source.markets.items()]
    parts = [VERSION, source.first_ts, source.last_ts, markets, sorted(days.items())]
    return hashlib.sha256(_canonical(parts)).hexdigest()


def day_hashes(source: TapeSource, blocks: Iterable[Block] | None = None) -> dict[str, str]:
    """ISO date to hash, for the whole tape or for these blocks of it."""
    hashes = {}
    parts = cut(source.blocks() if blocks is None else blocks)
    for day, of_day in groupby(parts, lambda block: day_of(block.first_ts)):
        digest = hashlib.sha256(_canonical([VERSION, day, list(source.markets)]))
        for block in of_day:
            digest.update(_packed(block))
        hashes[day] = digest.hexdigest()
    return hashes


def day_of(ts: int) -> str:
    return datetime.fromtimestamp(ts, UTC).date().isoformat()


def _facts(info: MarketInfo) -> tuple[object, ...]:
    """A market with no event, exclusivity or tick size hashes as it does in tape format 1."""
    if info.event is None and info.exclusive is None and info.tick_size is None:
        return info.question, info.outcomes, info.end_ts
    return info


def _canonical(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _packed(block: Block) -> bytes:
    rows = np.empty(len(block), _ROW)
    for name in COLUMNS:
        rows[name] = getattr(block, name)
    rows["last"][np.isnan(block.last)] = -1  # NaN has many bit patterns
    return rows.tobytes()

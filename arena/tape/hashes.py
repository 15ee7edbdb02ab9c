"""A tape's content hash, which is the same however the tape is cut, compressed or stored.

Each UTC day is hashed on its own, so a live season can publish its days as they end.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import COLUMNS, Block, MarketInfo, TapeSource
from arena.tape.slices import cut
from seasons.rules import DAY
from zorlek.lib.figures import utc_date

VERSION_1 = "zorlek-tape-hash-1"
VERSION_2 = "zorlek-tape-hash-2"
_TYPES = ("<i8", "<u2", "<i4", "<i4", "<i4", "<f8", "<f8", "<f8", "<f8", "<i4")
_ROW_1 = np.dtype(list(zip(COLUMNS, _TYPES, strict=True)))
_ROW_2 = np.dtype([(name, "<u8" if name == "market" else _ROW_1[name]) for name in COLUMNS])


def tape_hash(source: TapeSource) -> str:
    return hash_of_days(source, day_hashes(source))


def hash_of_days(source: TapeSource, days: Mapping[str, str]) -> str:
    """The whole tape's hash, from the hashes of all its days. It covers what bots can see."""
    if _fits_format_2(source):
        version, markets = VERSION_1, [[name, *_facts(i)] for name, i in source.markets.items()]
    else:
        version, markets = VERSION_2, [[name, *i] for name, i in sorted(source.markets.items())]
    parts = [version, source.first_ts, source.last_ts, markets, sorted(days.items())]
    return hashlib.sha256(_canonical(parts)).hexdigest()


def day_hashes(source: TapeSource, blocks: Iterable[Block] | None = None) -> dict[str, str]:
    """ISO date to hash, for the whole tape or for these blocks of it."""
    hash_day = _hash_day_1 if _fits_format_2(source) else _hash_day_2
    parts = cut(source.blocks() if blocks is None else blocks)
    days = groupby(parts, lambda block: block.first_ts // DAY * DAY)
    return {day_of(midnight): hash_day(source, midnight, of_day) for midnight, of_day in days}


def _fits_format_2(source: TapeSource) -> bool:
    """Whether tape format 2 could hold it. If so it keeps hash 1, which may be published.

    A tape that can gain markets never fits.
    """
    markets = source.markets
    return (
        bool(markets)
        and source.step == 1
        and all(info.series is None and info.fee_rate is None for info in markets.values())
        and list(markets) == sorted(markets)
        and not source.signals
    )


def _hash_day_1(source: TapeSource, midnight: int, blocks: Iterable[Block]) -> str:
    digest = hashlib.sha256(_canonical([VERSION_1, day_of(midnight), list(source.markets)]))
    for block in blocks:
        digest.update(_packed(block, _ROW_1).tobytes())
    return digest.hexdigest()


def _hash_day_2(source: TapeSource, midnight: int, blocks: Iterable[Block]) -> str:
    """It depends only on the markets that have a row that day, and not on their numbers."""
    digest = hashlib.sha256(_canonical([VERSION_2, day_of(midnight), source.step]))
    present: set[str] = set()
    for block in blocks:
        numbers, places = np.unique(block.market, return_inverse=True)
        ids = list(source.markets)
        names = [ids[number] for number in numbers.tolist()]
        present.update(names)
        rows = _packed(block, _ROW_2)
        rows["market"] = np.array([_short_hash(name) for name in names], np.uint64)[places]
        digest.update(rows[np.lexsort((rows["market"], block.ts))].tobytes())
    markets = [[name, *source.markets[name]] for name in sorted(present)]
    digest.update(_canonical([markets, list(source.signals.published(midnight, midnight + DAY))]))
    return digest.hexdigest()


def _short_hash(market_id: str) -> int:
    return int.from_bytes(hashlib.sha256(market_id.encode()).digest()[:8])


def day_of(ts: int) -> str:
    return utc_date(ts).isoformat()


def _facts(info: MarketInfo) -> tuple[object, ...]:
    """A market with no event, exclusivity or tick size hashes as it does in tape format 1."""
    if info.event is None and info.exclusive is None and info.tick_size is None:
        return info.question, info.outcomes, info.end_ts
    return info.question, info.outcomes, info.end_ts, info.event, info.exclusive, info.tick_size


def _canonical(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _packed(block: Block, layout: np.dtype[np.void]) -> NDArray[np.void]:
    rows = np.empty(len(block), layout)
    for name in COLUMNS:
        rows[name] = getattr(block, name)
    rows["last"][np.isnan(block.last)] = -1  # NaN has many bit patterns
    return rows

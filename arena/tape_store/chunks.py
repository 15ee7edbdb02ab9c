"""Reads and appends the chunks that hold a season's tape in the file store.

A chunk's file is stored before its database row, so a row never names a missing file.
"""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache

from django.db import transaction
from django.db.models import Q

from arena.models import Chunk, Frames, Tape
from arena.tape import parquet
from arena.tape.block import Block, MarketInfo
from arena.tape.files import load_tape
from arena.tape.slices import cut, join
from seasons.models import Market
from zorlek.lib import store
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.leases import Lease

PAGE = 100
FRESH_ROWS = 1_000


class StoredTape:
    """`blocks` reads as far as the tape is sealed by then, however old the `Tape` row is."""

    def __init__(self, tape: Tape) -> None:
        self.pk = tape.pk
        self.first_ts = tape.first_ts
        self.last_ts = tape.last_ts
        self.origin = tape.origin
        # Sorted here, because databases disagree about the order of text.
        self.markets = {
            market.market_id: MarketInfo(
                market.question,
                tuple(market.outcomes),
                market.end_ts,
                market.event,
                market.exclusive,
                market.tick_size,
            )
            for market in sorted(markets_of(tape), key=lambda market: market.market_id)
        }

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        position = self.first_ts if since is None else max(since, self.first_ts)
        chunks = Chunk.objects.filter(tape_id=self.pk)
        while page := list(chunks.filter(last_ts__gte=position)[:PAGE]):
            for chunk in page:
                if chunk.first_ts > position:
                    raise PlatformError(f"Tape {self.pk} has no chunk for second {position}.")
                try:
                    block = self.read(chunk)
                except PlatformError:
                    if chunks.filter(pk=chunk.pk).exists():
                        raise
                    break  # it was compacted away while a slow reader held this page
                yield from cut([block], position)
                position = chunk.last_ts + 1

    def read(self, chunk: Chunk) -> Block:
        read = _read_fresh if chunk.rows <= FRESH_ROWS else _read
        ids, block = read(chunk.file)
        if ids != list(self.markets):
            raise PlatformError(f"The markets of tape {self.pk} are not those of {chunk.file}.")
        return block


def markets_of(tape: Tape) -> list[Market]:
    return list(Market.objects.filter(season_id=tape.season_id, phase=tape.phase))


def _read(name: str) -> tuple[list[str], Block]:
    try:
        part = load_tape(store.get(name), name)
        return list(part.markets), join(list(part.blocks()))
    except InputError as error:
        raise PlatformError(str(error)) from error


# Every run of a live season asks for the newest chunks, so a host decodes each only once.
_read_fresh = lru_cache(maxsize=32)(_read)


def seal(lease: Lease, block: Block, frames: bytes = b"") -> None:
    """Let runs read `block`, and keep the gzipped `frames` behind it.

    Raises LeaseLost unless the lease is held and the block follows the last sealed second.
    """
    tape = Tape.objects.get(pk=lease.pk)
    rows: list[Chunk | Frames] = [store_chunk(tape, block, StoredTape(tape).markets)]
    if frames:
        rows.append(store_frames(tape, frames, block.first_ts, block.last_ts))
    with transaction.atomic():
        follows = Q(sealed_ts=block.first_ts - 1, last_ts__gte=block.last_ts)
        lease.write(follows, sealed_ts=block.last_ts)
        for row in rows:
            row.save()


def store_chunk(tape: Tape, block: Block, ids: Iterable[str]) -> Chunk:
    """The block's file in the store, and its row, not yet saved."""
    data = io.BytesIO()
    parquet.write(data, [block], dict.fromkeys(ids, MarketInfo()), tape.origin)
    name = store.put(tape.folder, data.getvalue(), ".parquet")
    span = {"first_ts": block.first_ts, "last_ts": block.last_ts}
    return Chunk(tape=tape, rows=len(block), file=name, **span)


def store_frames(tape: Tape, gzipped: bytes, first_ts: int, last_ts: int) -> Frames:
    name = store.put(tape.folder, gzipped, ".jsonl.gz")
    return Frames(tape=tape, first_ts=first_ts, last_ts=last_ts, size=len(gzipped), file=name)

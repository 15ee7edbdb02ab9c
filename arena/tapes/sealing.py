"""Adding seconds to a tape. Files are stored first, so a row never names a missing one."""

import io
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from arena.models import Chunk, Frames, Tape
from arena.tape import parquet
from arena.tape.block import Block, MarketInfo
from arena.tapes.stored import StoredTape
from zorlek import store
from zorlek.leases import Lease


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

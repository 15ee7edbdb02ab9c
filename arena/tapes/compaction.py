"""Merging the recorder's small files into large ones. The tape's hashes do not change."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from arena.models import Chunk, Frames, Tape
from arena.tape.block import MAX_ROWS
from arena.tape.cutting import join
from arena.tapes.sealing import store_chunk, store_frames
from arena.tapes.spent import spend, sweep
from arena.tapes.stored import StoredTape
from seasons.models import Feed
from zorlek import store
from zorlek.errors import PlatformError

MAX_FRAMES_BYTES = 16 << 20
MAX_MERGED = 10_000  # rows in one statement, well inside what every database takes

logger = logging.getLogger(__name__)
Part = TypeVar("Part", Chunk, Frames)


def compact_tapes(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for tape in Tape.objects.filter(season__feed=Feed.LIVE):
        try:
            compact(tape, now)
        except PlatformError:
            logger.exception("Could not compact %s.", tape)
    sweep(now)


def compact(tape: Tape, now: datetime) -> None:
    source = StoredTape(tape)
    for chunks in _neighbours(tape.chunks.all(), lambda chunk: chunk.rows, MAX_ROWS):
        block = join([source.read(chunk) for chunk in chunks])
        _replace(chunks, store_chunk(tape, block, source.markets), now)
    for parts in _neighbours(tape.frames.all(), lambda part: part.size, MAX_FRAMES_BYTES):
        # Gzip files put end to end are one gzip file.
        gzipped = b"".join(store.get(part.file) for part in parts)
        _replace(parts, store_frames(tape, gzipped, parts[0].first_ts, parts[-1].last_ts), now)


def _neighbours(
    parts: Iterable[Part], size: Callable[[Part], int], limit: int
) -> Iterator[list[Part]]:
    """Stretches of two or more parts that fit in one."""
    group: list[Part] = []
    total = 0
    for part in parts:
        if total + size(part) > limit or len(group) == MAX_MERGED:
            if len(group) > 1:
                yield group
            group, total = [], 0
        group.append(part)
        total += size(part)
    if len(group) > 1:
        yield group


@transaction.atomic
def _replace(parts: Sequence[Part], merged: Part, now: datetime) -> None:
    deleted, _ = type(merged).objects.filter(pk__in=[part.pk for part in parts]).delete()
    if deleted < len(parts):  # another compaction got to some of them first
        transaction.set_rollback(True)
        return
    merged.save()
    spend((part.file for part in parts), now)

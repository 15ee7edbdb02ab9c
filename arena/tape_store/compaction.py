"""Merges the recorder's small files into large ones, and deletes files that no tape uses.

The tape's hashes do not change.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.models import Chunk, Frames, PendingTape, SpentFile, Tape
from arena.tape.block import MAX_ROWS
from arena.tape.slices import join
from arena.tape_store.chunks import StoredTape, store_chunk, store_frames
from seasons.feeds import LIVE_FEEDS
from zorlek.lib import store
from zorlek.lib.errors import PlatformError

MAX_FRAMES_BYTES = 16 << 20
MAX_MERGED = 10_000  # rows in one statement, well inside what every database takes

logger = logging.getLogger(__name__)
Part = TypeVar("Part", Chunk, Frames)

GRACE = timedelta(days=1)
PAGE = 500


def compact_tapes(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for tape in Tape.objects.filter(season__feed__in=LIVE_FEEDS):
        try:
            compact(tape, now)
        except PlatformError:
            logger.exception("Could not compact %s.", tape)
    sweep(now)


def compact(tape: Tape, now: datetime) -> None:
    source = StoredTape(tape)
    for chunks in _neighbours(tape.chunks.all(), lambda chunk: chunk.rows, MAX_ROWS):
        block = join([source.read(chunk) for chunk in chunks])
        _replace(chunks, store_chunk(tape, block, dict(enumerate(source.markets))), now)
    for parts in _neighbours(tape.frames.all(), lambda part: part.size, MAX_FRAMES_BYTES):
        # Gzip files put end to end are one gzip file.
        gzipped = b"".join(store.get(part.file) for part in parts)
        _replace(parts, store_frames(tape, gzipped, parts[0].first_ts, parts[-1].last_ts), now)


def _neighbours(
    parts: Iterable[Part], size: Callable[[Part], int], limit: int
) -> Iterator[list[Part]]:
    """Groups of two or more consecutive parts that fit in one file."""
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
    delete_later((part.file for part in parts), now)


def delete_later(files: Iterable[str], now: datetime) -> None:
    """Readers may still hold the files' names, so they are deleted only after GRACE."""
    SpentFile.objects.bulk_create(SpentFile(file=name, spent_at=now) for name in files)


def sweep(now: datetime) -> None:
    due = SpentFile.objects.filter(spent_at__lte=now - GRACE)
    while page := dict(due.values_list("pk", "file")[:PAGE]):
        # A file is named by its content, so a tape that is attached again brings it back into use.
        named = Q(file__in=page.values())
        holders = (Chunk, Frames, Tape, PendingTape)
        used = {row.file for rows in holders for row in rows.objects.filter(named)}
        for name in set(page.values()) - used:
            default_storage.delete(name)
        SpentFile.objects.filter(pk__in=page).delete()

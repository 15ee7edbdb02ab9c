"""Removing files that tapes no longer need."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.core.files.storage import default_storage
from django.db.models import Q

from arena.models import Chunk, Frames, PendingTape, SpentFile, Tape

GRACE = timedelta(days=1)
PAGE = 500


def spend(files: Iterable[str], now: datetime) -> None:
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

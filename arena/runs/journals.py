"""A run's journal, and its desk's log, in the store as gzipped segments.

A live run adds a segment every few seconds. Compaction merges each finished hour into one.
"""

import gzip
import itertools
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.models import DeskLog, Run, Segment
from arena.runs.database import Runner, directly
from seasons.rules import HOUR
from zorlek.lib import store
from zorlek.lib.errors import PlatformError

BUDGET_S = 120
MAX_BYTES = 8 * 2**20


def store_segment(run_id: int, data: bytes) -> str:
    # A folder for each run, so that compacting one never removes an identical run's file.
    return store.put(f"journals/{run_id}", gzip.compress(data, 6, mtime=0), ".gz")


def store_desk_segment(log_id: int, data: bytes) -> str:
    return store.put(f"desks/{log_id}", gzip.compress(data, 6, mtime=0), ".gz")


def read_segment(segment: Segment) -> bytes:
    return gzip.decompress(store.get(segment.file))


def journal_of(run: Run) -> Iterator[bytes]:
    """The journal as far as `run` had got when it was loaded, line by line, with newlines."""
    return lines_between(run.pk, 0, run.journal_size)


def lines_between(run_id: int, offset: int, end: int, via_db: Runner = directly) -> Iterator[bytes]:
    return _lines(partial(piece_at, run_id), offset, end, via_db)


def desk_lines(run: Run, offset: int = 0, via_db: Runner = directly) -> Iterator[bytes]:
    """The log of the run's desk from byte `offset`, with what is added while it is being read."""
    if run.desk is None:
        return
    logs = DeskLog.objects.filter(tape=run.tape_id, desk=run.desk)
    while (log := via_db(logs.first)) and offset < log.size:
        yield from _lines(partial(_piece, Q(desk_log=log.pk), str(log)), offset, log.size, via_db)
        offset = log.size


def _lines(
    piece_from: Callable[[int], bytes], offset: int, end: int, via_db: Runner
) -> Iterator[bytes]:
    while offset < end:
        piece = via_db(partial(piece_from, offset))[: end - offset]
        offset += len(piece)
        yield from piece.splitlines(keepends=True)


def piece_at(run_id: int, offset: int) -> bytes:
    """The journal from byte `offset` to the end of its segment. Compaction keeps byte offsets."""
    return _piece(Q(run=run_id), f"The journal of run {run_id}", offset)


def _piece(owner: Q, name: str, offset: int) -> bytes:
    holders = Segment.objects.filter(owner, start__lte=offset).order_by("-start")
    segment = holders.first()
    try:
        return _rest_of(segment, name, offset)
    except PlatformError:
        # Compaction may have replaced the file between the query and the read.
        return _rest_of(holders.first(), name, offset)


def _rest_of(segment: Segment | None, name: str, offset: int) -> bytes:
    piece = read_segment(segment)[offset - segment.start :] if segment else b""
    if not piece:
        raise PlatformError(f"{name} is missing its byte {offset}.")
    return piece


def compact_journals(now: datetime | None = None) -> None:
    this_hour = int((now or timezone.now()).timestamp()) // HOUR * HOUR
    due = Segment.objects.filter(merged=False, last_ts__lt=this_hour)
    deadline = time.monotonic() + BUDGET_S
    for run_id, log_id in list(due.order_by().values_list("run", "desk_log").distinct()):
        segments = list(due.filter(run=run_id, desk_log=log_id))
        for _, hour in itertools.groupby(segments, _merged_with):
            if time.monotonic() > deadline:
                return
            _merge(list(hour))


def _merged_with(segment: Segment) -> tuple[int, int]:
    return segment.last_ts // HOUR, segment.start // MAX_BYTES


def _merge(segments: list[Segment]) -> None:
    first, last = segments[0], segments[-1]
    rows = Segment.objects.filter(pk__in=[segment.pk for segment in segments], merged=False)
    if first is last:
        rows.update(merged=True)
        return
    data = b"".join(map(read_segment, segments))
    if first.run_id is None:
        assert first.desk_log_id is not None
        file = store_desk_segment(first.desk_log_id, data)
    else:
        file = store_segment(first.run_id, data)
    with transaction.atomic():
        if len(rows.select_for_update()) != len(segments):
            return  # another worker was first
        rows.exclude(pk=last.pk).delete()
        rows.update(start=first.start, file=file, merged=True)
    for segment in segments:
        default_storage.delete(segment.file)

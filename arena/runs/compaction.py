"""A live run adds a segment every few seconds. Each finished hour of them becomes one."""

import itertools
import time
from datetime import datetime

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from arena.models import Segment
from arena.runs.journals import read_segment, store_segment
from seasons.rules import HOUR

BUDGET_S = 120
MAX_BYTES = 8 * 2**20


def compact_journals(now: datetime | None = None) -> None:
    this_hour = int((now or timezone.now()).timestamp()) // HOUR * HOUR
    due = Segment.objects.filter(merged=False, last_ts__lt=this_hour)
    deadline = time.monotonic() + BUDGET_S
    for run_id in list(due.order_by().values_list("run", flat=True).distinct()):
        segments = list(due.filter(run=run_id))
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
    file = store_segment(first.run_id, b"".join(map(read_segment, segments)))
    with transaction.atomic():
        if len(rows.select_for_update()) != len(segments):
            return  # another worker was first
        rows.exclude(pk=last.pk).delete()
        rows.update(start=first.start, file=file, merged=True)
    for segment in segments:
        default_storage.delete(segment.file)

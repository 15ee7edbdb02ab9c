"""Stored sketches. A page adds only what is new, and for no longer than a moment."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from arena.models import Run
from arena.runs.journals import piece_at
from arena.tape.block import TapeSource
from arena.tape_store.chunks import StoredTape
from zorlek.site.models import RunSketch
from zorlek.site.runs.chart_data import ChartData

PAGE_SECONDS = 1.0
JOB_SECONDS = 60.0
DAYS_KEPT_FOR = timedelta(hours=1)


def sketch_of(
    run: Run, tape: TapeSource, midnight: int | None, now: datetime, seconds: float = PAGE_SECONDS
) -> ChartData:
    """The whole run, or one day of it. The whole run comes back until it has reached that day."""
    deadline = time.monotonic() + seconds
    whole = _grown(run, tape, None, ChartData.of(tape), now, deadline)
    if midnight is None or whole.through_ts < midnight - 1:
        return whole
    return _grown(run, tape, midnight, whole.day(midnight), now, deadline)


def sketch_runs(now: datetime | None = None) -> None:
    """Keeps the sketches near their runs, so that a rarely opened page has little to add."""
    now = now or timezone.now()
    RunSketch.objects.exclude(day=RunSketch.WHOLE).filter(drawn_at__lt=now - DAYS_KEPT_FOR).delete()
    current = RunSketch.objects.filter(day=RunSketch.WHOLE, through_ts__gte=F("run__reached_ts"))
    behind = Run.objects.filter(~Q(pk__in=current.values("run")), counts=True, journal_size__gt=0)
    for run in list(behind.select_related("tape").defer("log")):
        sketch_of(run, StoredTape(run.tape), None, now, JOB_SECONDS)


def _grown(
    run: Run,
    tape: TapeSource,
    midnight: int | None,
    empty: ChartData,
    now: datetime,
    deadline: float,
) -> ChartData:
    day = RunSketch.WHOLE if midnight is None else midnight
    stored = RunSketch.objects.filter(run=run, day=day)
    data = stored.values_list("data", flat=True).first()
    sketch = ChartData(**data) if data else empty
    before = sketch.through_ts
    for _ in sketch.grow(tape, _journal_after(run, before), run.reached_ts or before):
        if time.monotonic() > deadline:
            break
    if sketch.through_ts > before:
        fields = {"data": vars(sketch), "through_ts": sketch.through_ts, "drawn_at": now}
        if data:
            stored.filter(through_ts__lt=sketch.through_ts).update(**fields)
        else:
            RunSketch.objects.bulk_create(
                [RunSketch(run=run, day=day, **fields)], ignore_conflicts=True
            )
    return sketch


def _journal_after(run: Run, ts: int) -> Iterator[bytes]:
    place = run.segments.filter(last_ts__gt=ts).values_list("start", flat=True).first()
    while place is not None and place < run.journal_size:
        piece = piece_at(run.pk, place)
        place += len(piece)
        yield piece

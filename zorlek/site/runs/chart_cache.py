"""Chart data cached in the database. A page extends it, within a time limit."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from arena.models import Run
from arena.runs.journals import piece_at
from arena.tape.block import TapeSource
from arena.tape_store.chunks import StoredTape
from zorlek.site.models import RunChart
from zorlek.site.runs.chart_data import ChartData
from zorlek.site.runs.charts import RunCharts

PAGE_SECONDS = 1.0
JOB_SECONDS = 60.0
DAYS_KEPT_FOR = timedelta(hours=1)


def chart_data_of(
    run: Run, tape: TapeSource, midnight: int | None, now: datetime, seconds: float = PAGE_SECONDS
) -> ChartData:
    """Data for the whole run, or for the day at `midnight` once the cache has reached it."""
    deadline = time.monotonic() + seconds
    whole = _extended(run, tape, None, ChartData.of(tape), now, deadline)
    if midnight is None or whole.through_ts < midnight - 1:
        return whole
    return _extended(run, tape, midnight, whole.day(midnight), now, deadline)


def refresh_charts(now: datetime | None = None) -> None:
    """Bring the cache up to date, so that a rarely opened page has little to add."""
    now = now or timezone.now()
    RunChart.objects.exclude(day=RunChart.WHOLE).filter(drawn_at__lt=now - DAYS_KEPT_FOR).delete()
    for run in list(_behind(Run.objects.all())):
        chart_data_of(run, StoredTape(run.tape), None, now, JOB_SECONDS)


def catch_up(runs: QuerySet[Run], now: datetime) -> None:
    """Do as much of that for these runs as a page can wait for."""
    deadline = time.monotonic() + PAGE_SECONDS
    for run in _behind(runs):
        if (left := deadline - time.monotonic()) <= 0:
            return
        chart_data_of(run, StoredTape(run.tape), None, now, left)


def current() -> QuerySet[RunChart]:
    """The whole-run charts that have reached their run's latest second."""
    whole = RunChart.objects.filter(day=RunChart.WHOLE, markets__isnull=False)
    return whole.filter(through_ts__gte=F("run__reached_ts"))


def _behind(runs: QuerySet[Run]) -> QuerySet[Run]:
    started = runs.filter(counts=True, journal_size__gt=0, reached_ts__gte=F("tape__first_ts"))
    return started.exclude(pk__in=current().values("run")).select_related("tape").defer("log")


def _extended(
    run: Run,
    tape: TapeSource,
    midnight: int | None,
    empty: ChartData,
    now: datetime,
    deadline: float,
) -> ChartData:
    day = RunChart.WHOLE if midnight is None else midnight
    stored = RunChart.objects.filter(run=run, day=day)
    saved, totals = stored.values_list("data", "markets").first() or (None, None)
    data = ChartData(**saved) if saved else empty
    before = data.through_ts
    for _ in data.grow(tape, _journal_after(run, before), run.reached_ts or before):
        if time.monotonic() > deadline:
            break
    if data.through_ts > before or (saved and totals is None):
        results = RunCharts(data, 0, tape.markets).markets()
        fields = {
            "data": vars(data),
            "through_ts": data.through_ts,
            "drawn_at": now,
            "markets": {r.market_id: [r.fills, r.fees, r.pnl] for r in results if r.fills},
        }
        if saved:
            stored.filter(through_ts__lte=data.through_ts).update(**fields)
        else:
            RunChart.objects.bulk_create(
                [RunChart(run=run, day=day, **fields)], ignore_conflicts=True
            )
    return data


def _journal_after(run: Run, ts: int) -> Iterator[bytes]:
    place = run.segments.filter(last_ts__gt=ts).values_list("start", flat=True).first()
    while place is not None and place < run.journal_size:
        piece = piece_at(run.pk, place)
        place += len(piece)
        yield piece

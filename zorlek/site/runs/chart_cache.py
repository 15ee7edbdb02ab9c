"""Chart data cached in the database. A page extends it, within a time limit."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial

from django.db.models import F, QuerySet
from django.utils import timezone

from arena.models import Run
from arena.runs.journals import piece_at
from arena.tape.block import TapeSource
from arena.tape_store.chunks import StoredTape
from zorlek.reports.chart_data import ChartData, add_trades
from zorlek.reports.fills import fills_of
from zorlek.reports.periods import Periods
from zorlek.site import prices
from zorlek.site.models import RunChart

PAGE_SECONDS = 1.0
JOB_SECONDS = 60.0
DAYS_KEPT_FOR = timedelta(hours=1)


def chart_data_of(
    run: Run, tape: TapeSource, midnight: int | None, now: datetime, seconds: float = PAGE_SECONDS
) -> ChartData:
    """Data for the whole run, or for the day at `midnight` once the cache has reached it."""
    deadline = time.monotonic() + seconds
    whole = _extended(run, tape, RunChart.WHOLE, partial(ChartData.of, tape), now, deadline)
    if midnight is None or whole.through_ts < midnight:
        return whole
    tape_chart = prices.chart_of(run.tape, now)
    if tape_chart.through_ts < midnight - 1:
        return whole

    def empty_day() -> ChartData:
        marks, numbered = prices.marks_before(tape_chart, midnight), enumerate(tape.markets)
        return whole.day(midnight, {n: marks[name] for n, name in numbered if name in marks})

    return _extended(run, tape, midnight, empty_day, now, deadline)


def trades_of(run: Run, data: ChartData, number: int, market_id: str) -> tuple[Periods, bool]:
    """One market's trades, and whether all could be read in the time that a page can wait."""
    if number in data.trades:
        return data.trades[number], True
    totals, deadline = data.markets[number], time.monotonic() + PAGE_SECONDS
    first, last = totals.first_fill_ts, totals.last_fill_ts
    trades, count = Periods(first), 0
    pieces = _journal_after(run, first - 1)
    while count < totals.fills and time.monotonic() < deadline and (piece := next(pieces, None)):
        fills = [fill for fill in fills_of(market_id, piece) if first <= fill["ts"] <= last]
        add_trades(trades, fills)
        count += len(fills)
    return trades, count == totals.fills


def totals_in(number: int, runs: QuerySet[Run]) -> dict[int, list[int] | None]:
    """Each run's fills, fees and PnL in one market, unless the run's chart is behind."""
    return dict(_current().filter(run__in=runs).values_list("run", f"markets__{_key(number)}"))


def refresh_charts(now: datetime | None = None) -> None:
    """Bring the cache up to date, so that a rarely opened page has little to add."""
    now = now or timezone.now()
    RunChart.objects.exclude(day=RunChart.WHOLE).filter(drawn_at__lt=now - DAYS_KEPT_FOR).delete()
    for run in list(_behind(Run.objects.all())):
        chart_data_of(run, StoredTape(run.tape), None, now, JOB_SECONDS)


def catch_up(runs: QuerySet[Run], now: datetime) -> None:
    """Extend these runs' cached charts, for as long as a page can wait."""
    deadline = time.monotonic() + PAGE_SECONDS
    for run in _behind(runs):
        if (left := deadline - time.monotonic()) <= 0:
            return
        chart_data_of(run, StoredTape(run.tape), None, now, left)


def _current() -> QuerySet[RunChart]:
    """The whole-run charts that have reached their run's latest second."""
    return RunChart.objects.filter(day=RunChart.WHOLE, through_ts__gte=F("run__reached_ts"))


def _key(number: int) -> str:
    return f"m{number}"  # Django takes a key of digits for an index into an array


def _behind(runs: QuerySet[Run]) -> QuerySet[Run]:
    started = runs.filter(counts=True, journal_size__gt=0, reached_ts__gte=F("tape__first_ts"))
    return started.exclude(pk__in=_current().values("run")).select_related("tape").defer("log")


def _extended(
    run: Run,
    tape: TapeSource,
    day: int,
    empty: Callable[[], ChartData],
    now: datetime,
    deadline: float,
) -> ChartData:
    stored = RunChart.objects.filter(run=run, day=day)
    saved = stored.values_list("data", flat=True).first()
    data = ChartData.from_bytes(bytes(saved)) if saved else empty()
    before = data.through_ts
    for _ in data.grow(tape, _journal_after(run, before), run.reached_ts or before):
        if time.monotonic() > deadline:
            break
    if data.through_ts > before:
        fields = {
            "data": data.to_bytes(),
            "through_ts": data.through_ts,
            "drawn_at": now,
            "markets": {_key(n): [m.fills, m.fees, m.pnl] for n, m in data.markets.items()},
        }
        if saved:
            stored.filter(through_ts__lte=data.through_ts).update(**fields)
        else:
            RunChart.objects.bulk_create(
                [RunChart(run=run, day=day, **fields)], ignore_conflicts=True
            )
    return data


def _journal_after(run: Run, ts: int) -> Iterator[bytes]:
    offset = run.segments.filter(last_ts__gt=ts).values_list("start", flat=True).first()
    while offset is not None and offset < run.journal_size:
        piece = piece_at(run.pk, offset)
        offset += len(piece)
        yield piece

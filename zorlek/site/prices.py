"""Each market's price history and latest state, cached so that pages need not read the tape.

Extending the cache touches only the markets that are still open.
"""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from arena.models import Tape
from arena.tape.block import MarketInfo
from arena.tape_store.chunks import StoredTape
from ratings.boards.ranking import downsample
from seasons.models import Market
from seasons.rules import DAY, ONE
from submissions.bots import folded
from zorlek.lib.text import printable
from zorlek.reports.histories import PriceHistory, add_prices
from zorlek.site.models import MarketChart, TapeChart

PAGE_SECONDS = 1.0
JOB_SECONDS = 30.0
REFRESH_EVERY = timedelta(seconds=5)  # at most one page view in this time reads the tape
MAX_LAG = 60  # seconds that a live tape's cache may trail it by and still be drawn
MAX_QUERY = 100
_UPDATED = ("resolved_ts", "mark", "move", "bid", "ask", "spark", "history")


def chart_of(tape: Tape, now: datetime, seconds: float = PAGE_SECONDS) -> TapeChart:
    """The tape's cache, extended for up to `seconds` if it is due."""
    empty = {"through_ts": tape.first_ts - 1, "drawn_at": now - REFRESH_EVERY}
    chart, _ = TapeChart.objects.get_or_create(tape=tape, defaults=empty)
    due = TapeChart.objects.filter(pk=chart.pk, drawn_at__lte=now - REFRESH_EVERY)
    if chart.through_ts < tape.sealed_ts and due.update(drawn_at=now):
        _extend(chart, tape, time.monotonic() + seconds)
    return chart


def refresh_prices(now: datetime | None = None) -> None:
    """Keep the cache near each tape's end, so that a page has little to add."""
    deadline = time.monotonic() + JOB_SECONDS
    current = TapeChart.objects.filter(through_ts__gte=F("tape__sealed_ts"))
    behind = Tape.objects.filter(~Q(pk__in=current.values("tape")), sealed_ts__gte=F("first_ts"))
    for tape in list(behind.order_by("-last_ts")):
        if (left := deadline - time.monotonic()) > 0:
            chart_of(tape, now or timezone.now(), left)


def histories_of(chart: TapeChart, market_ids: Iterable[str]) -> dict[str, PriceHistory]:
    """Price histories by market id. A market that has had no price is left out."""
    return _histories(chart.markets.filter(market__market_id__in=market_ids))


def marks_before(chart: TapeChart, midnight: int) -> dict[str, int]:
    """The last mark before `midnight` of each market that was open then."""
    rows = chart.markets.filter(first_ts__lt=midnight).exclude(resolved_ts__lt=midnight)
    return {name: int(each.totals_at(midnight - 1)) for name, each in _histories(rows).items()}


def search_of(request: HttpRequest) -> tuple[str, str]:
    """The words searched for, and the series chosen."""
    query = printable(request.GET.get("q", "")[:MAX_QUERY]).strip()
    return query, request.GET.get("series", "").replace("\0", "")


def search_text(market_id: str, info: MarketInfo) -> str:
    names = (market_id, info.question, info.event, info.series, *info.outcomes)
    return folded(" ".join(filter(None, names)))


def _histories(rows: QuerySet[MarketChart]) -> dict[str, PriceHistory]:
    stored = rows.values_list("market__market_id", "history")
    return {name: PriceHistory(**fields) for name, fields in stored}


def _extend(chart: TapeChart, tape: Tape, deadline: float) -> None:
    source, before = StoredTape(tape), chart.through_ts
    still_open = _histories(chart.markets.filter(resolved_ts=None))
    histories = {n: still_open[name] for n, name in enumerate(source.markets) if name in still_open}
    through_ts = before
    for block in source.blocks(before + 1):
        add_prices(histories, block, list(source.markets.values()))
        through_ts = block.last_ts
        if time.monotonic() > deadline:
            break
    markets = Market.objects.filter(season=tape.season_id, stage=tape.stage).order_by()
    keys, about = dict(markets.values_list("market_id", "pk")), list(source.markets.items())
    rows = [
        _row(chart, keys[about[number][0]], *about[number], history, through_ts)
        for number, history in histories.items()
    ]
    with transaction.atomic():
        # If another process extended the cache meanwhile, these rows are stale: drop them.
        if TapeChart.objects.filter(pk=chart.pk, through_ts=before).update(through_ts=through_ts):
            MarketChart.objects.bulk_create(
                rows, 500, update_conflicts=True, update_fields=_UPDATED, unique_fields=["market"]
            )
    chart.refresh_from_db()


def _row(
    chart: TapeChart, pk: int, name: str, info: MarketInfo, history: PriceHistory, through_ts: int
) -> MarketChart:
    marks = history.totals_at([ts for ts, _ in history.rows]).tolist()
    opening_ts = history.rows[0][0] if history.rows else 0
    day_ago = max((history.resolved_ts or through_ts) - DAY, opening_ts)
    return MarketChart(
        market_id=pk,
        tape_chart=chart,
        first_ts=history.first_ts,
        resolved_ts=history.resolved_ts,
        mark=history.mark,
        move=history.mark - int(history.totals_at(day_ago)),
        bid=history.bid or None,
        ask=history.ask if history.ask < ONE else None,
        spark=downsample(marks),
        search_text=search_text(name, info),
        history=vars(history),
    )

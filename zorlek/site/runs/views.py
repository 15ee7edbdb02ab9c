from datetime import UTC, date, datetime
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import run_for
from arena.models import Run
from arena.runs.tracebacks import last_exception
from arena.tape_store.chunks import StoredTape
from ratings.appeals import bundles
from ratings.scoring.composite import score
from seasons.rules import DAY, micros
from submissions.entries import is_member
from zorlek.lib.web import attachment
from zorlek.site.runs.chart_cache import chart_data_of
from zorlek.site.runs.charts import RunCharts
from zorlek.site.runs.plots import plot_charts

LOG_SHOWN = 20_000  # characters; the download has the rest
FILLS_A_PAGE = 15
MARKETS_A_PAGE = 12


@require_safe
def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    run, now = run_for(request.user, pk), timezone.now()
    season = run.tape.season
    cash = micros(season.rules.starting_cash)
    is_own = is_member(run.entry, request.user)
    context = {
        "run": run,
        "bot": run.entry.bot,
        "season": season,
        "rules": season.rules,
        "pnl": run.equity - cash,
        "score": None if run.status == Run.Status.DISQUALIFIED else score(cash, run.closes),
        "is_own": is_own,
        "log": run.log[-LOG_SHOWN:] if is_own else "",
        "exception": last_exception(run.log) if is_own and run.problems else "",
        "rejection_examples": run.rejection_examples if is_own else {},
        "plots": plot_charts(run.plots) if is_own else [],
        "bundle_is_public": bundles.is_public(run, now),
        "seed_is_public": season.seed_is_public(now),
        # A live run never ends soon, and refreshing it would undo the visitor's zoom.
        "waiting": run.status in Run.ACTIVE and not season.has_live_feed,
    }
    if run.reached_ts is not None:
        context |= _charts(request, run, run.reached_ts, now)
    return render(request, "runs/run.html", context)


@require_safe
def run_log(request: HttpRequest, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    if not is_member(run.entry, request.user):
        raise PermissionDenied("Only a bot's team may read its log.")
    return HttpResponse(run.log, headers=attachment(f"run-{pk}.log", "text/plain; charset=utf-8"))


def _charts(request: HttpRequest, run: Run, reached_ts: int, now: datetime) -> dict[str, Any]:
    tape = StoredTape(run.tape)
    days = {_date(ts): ts for ts in range(tape.first_ts // DAY * DAY, reached_ts + 1, DAY)}
    day = next((day for day in days if day.isoformat() == request.GET.get("day")), None)
    data = chart_data_of(run, tape, days[day] if day else None, now)
    cash = micros(run.tape.season.rules.starting_cash)
    run_charts = RunCharts(data, cash, tape.markets, run.tape.outages)
    markets = run_charts.markets()
    chosen = [market for market in markets if market.market_id == request.GET.get("market")]
    market = next(iter(chosen + markets), None)
    context = {
        "run_charts": run_charts,
        "days": list(days),
        "day": day,
        "markets": Paginator(markets, MARKETS_A_PAGE).get_page(request.GET.get("markets")),
        "market": market,
        "charts": run_charts.market(market.market_id) if market else None,
        "fills": Paginator(run_charts.fills(), FILLS_A_PAGE).get_page(request.GET.get("fills")),
    }
    if data.through_ts < min(data.last_ts, reached_ts):
        context |= {"drawn_to": data.through_ts, "waiting": True}
    return context


def _date(ts: int) -> date:
    return datetime.fromtimestamp(ts, UTC).date()

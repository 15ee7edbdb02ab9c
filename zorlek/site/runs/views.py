from datetime import datetime
from typing import Any

from django.core.exceptions import PermissionDenied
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
from ratings.scoring.luck import luck_of
from seasons.rules import DAY, micros
from submissions.bots import folded
from submissions.entries import is_member
from zorlek.lib.figures import utc_date
from zorlek.lib.web import attachment, page_of
from zorlek.reports.chart_data import ChartData
from zorlek.reports.charts import MarketResult, RunCharts, plot_charts
from zorlek.site import prices
from zorlek.site.runs.chart_cache import chart_data_of, trades_of

LOG_SHOWN = 20_000  # characters; the download has the rest
FILLS_A_PAGE = 15
MARKETS_A_PAGE = 12


@require_safe
def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    run, now = run_for(request.user, pk), timezone.now()
    season = run.tape.season
    cash = micros(season.rules.starting_cash)
    is_own = is_member(run.entry, request.user)
    context: dict[str, Any] = {
        "run": run,
        "bot": run.entry.bot,
        "season": season,
        "rules": season.rules,
        "pnl": run.equity - cash,
        "score": None if run.is_disqualified else score(cash, run.closes),
        "luck": luck_of(run),
        "is_own": is_own,
        "log": run.log[-LOG_SHOWN:] if is_own else "",
        "exception": last_exception(run.log) if is_own and run.problems else "",
        "rejection_examples": run.rejection_examples if is_own else {},
        "bundle_is_public": bundles.is_public(run, now),
        "seed_is_public": season.seed_is_public(now),
        # A live run never ends soon.
        "waiting": run.status in Run.ACTIVE and not season.has_live_feed,
    }
    if run.reached_ts is not None:
        context |= _charts(request, run, run.reached_ts, now)
    context["plots"] = plot_charts(run.plots, context.get("midnight")) if is_own else []
    return render(request, "runs/run.html", context)


@require_safe
def run_log(request: HttpRequest, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    if not is_member(run.entry, request.user):
        raise PermissionDenied("Only a bot's team may read its log.")
    return HttpResponse(run.log, headers=attachment(f"run-{pk}.log", "text/plain; charset=utf-8"))


def _charts(request: HttpRequest, run: Run, reached_ts: int, now: datetime) -> dict[str, Any]:
    tape = StoredTape(run.tape)
    days = {utc_date(ts): ts for ts in range(tape.first_ts // DAY * DAY, reached_ts + 1, DAY)}
    day = next((day for day in days if day.isoformat() == request.GET.get("day")), None)
    midnight = days[day] if day else None
    data = chart_data_of(run, tape, midnight, now)
    cash = micros(run.tape.season.rules.starting_cash)
    run_charts = RunCharts(data, cash, tape.markets, run.tape.outages)
    query, series = prices.search_of(request)
    markets = _matching(run_charts.markets, query, series)
    context = {
        "run_charts": run_charts,
        "days": list(days),
        "day": day,
        "midnight": midnight,
        "query": query,
        "series": series,
        "markets": page_of(request, markets, MARKETS_A_PAGE, "markets"),
        "fills": page_of(request, run_charts.fills(), FILLS_A_PAGE, "fills"),
    }
    wanted = request.GET.get("market")
    chosen = [market for market in run_charts.markets if market.market_id == wanted]
    if market := next(iter(chosen + markets), None):
        context |= _market(run, data, run_charts, market, now)
    if data.through_ts < min(data.last_ts, reached_ts) or (day and data.prices is None):
        context |= {"drawn_to": data.through_ts, "waiting": True}
    return context


def _matching(markets: list[MarketResult], query: str, series: str) -> list[MarketResult]:
    if series:
        markets = [market for market in markets if market.info.series == series]
    if not (words := folded(query).split()):
        return markets
    texts = (prices.search_text(market.market_id, market.info) for market in markets)
    return [m for m, text in zip(markets, texts, strict=True) if all(w in text for w in words)]


def _market(
    run: Run, data: ChartData, run_charts: RunCharts, market: MarketResult, now: datetime
) -> dict[str, Any]:
    history = (data.prices or {}).get(market.number)
    if history is None:
        tape_chart = prices.chart_of(run.tape, now)
        history = prices.histories_of(tape_chart, [market.market_id]).get(market.market_id)
        # A live tape's cache trails its runs by some seconds.
        is_behind = tape_chart.through_ts < data.through_ts - prices.MAX_LAG
        if history is None or (is_behind and history.resolved_ts is None):
            return {"market": market, "waiting": True}
    trades, is_whole = trades_of(run, data, market.number, market.market_id)
    charts = run_charts.market(market, history, trades)
    return {"market": market, "charts": charts, "lacks_fills": not is_whole}

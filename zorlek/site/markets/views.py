"""A season's markets, and one market's chart and results."""

from datetime import datetime
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for, tape_for, with_rulings
from arena.models import Run, Tape
from seasons.models import Season, Stage
from zorlek.site.markets import prices
from zorlek.site.runs import chart_cache

PER_PAGE = 50
CATCHING_UP_SECONDS, LIVE_SECONDS = 5, 15


class Result(NamedTuple):
    run: Run
    fills: int
    fees: int
    pnl: int


def overview(season: Season, now: datetime) -> dict[str, Any]:
    """What a page needs in order to list the season's markets. It is empty if none is public."""
    tape = prices.shown_tape(season, now)
    return _of_tape(tape, now) if tape else {}


@require_safe
def market_list(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_for(request.user, slug), timezone.now()
    if season.traits.on_chain:
        raise Http404("A chain season has no markets.")
    context = {"season": season, "hidden": season.hides_tape(now), **overview(season, now)}
    page = Paginator(context.get("markets", []), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "markets/markets.html", context | {"page": page})


@require_safe
def market_page(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    season, now = season_for(request.user, slug), timezone.now()
    market = get_object_or_404(season.markets, pk=pk)
    tape = tape_for(request.user, slug, market.phase)
    context = _of_tape(tape, now)
    context |= {
        "season": season,
        "state": next(state for state in context["markets"] if state.market == market),
        "chart": prices.price_chart(tape, context["prices"], market.market_id),
    }
    if tape.phase == Stage.LIVE and (season.is_practice or now >= season.closes):
        chart_cache.catch_up(tape.runs.all(), now)
        results, pending = _results(tape, market.market_id)
        page = Paginator(results, PER_PAGE).get_page(request.GET.get("page"))
        context |= {"results": page, "shows_results": True, "pending": pending}
        if pending:
            context["poll_seconds"] = CATCHING_UP_SECONDS
    return render(request, "markets/market.html", context)


def _of_tape(tape: Tape, now: datetime) -> dict[str, Any]:
    chart = prices.chart_of(tape, now)
    is_growing = tape.sealed_ts < tape.last_ts
    is_behind = chart.through_ts < tape.sealed_ts and not is_growing
    return {
        "tape": tape,
        "prices": chart,
        "markets": prices.states(tape, chart, now),
        "feed_stopped_at": prices.feed_stopped_at(tape, now),
        "poll_seconds": CATCHING_UP_SECONDS if is_behind else LIVE_SECONDS * is_growing,
    }


def _results(tape: Tape, market_id: str) -> tuple[list[Result], int]:
    """The bots that traded the market, the best first, and how many runs are not added up yet."""
    counting = tape.runs.filter(counts=True)
    runs = with_rulings(counting).select_related("entry__bot").defer("log", "closes").in_bulk()
    current = chart_cache.current().filter(run__in=counting)
    totals = dict(current.values_list("run", "markets"))
    results = [
        Result(runs[pk], *markets[market_id])
        for pk, markets in totals.items()
        if pk in runs and markets and market_id in markets
    ]
    pending = sum(pk not in totals and run.fills > 0 for pk, run in runs.items())
    return sorted(results, key=lambda result: (-result.pnl, result.run.pk)), pending

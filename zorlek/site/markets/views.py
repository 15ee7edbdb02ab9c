"""A season's markets, events and series, one event's chart, and one market's chart and results."""

from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for, tape_for, with_rulings
from arena.models import Run, Tape
from arena.tape_store.chunks import number_of
from seasons.models import Market, Stage
from zorlek.lib.web import page_of
from zorlek.reports.histories import Chart, price_chart
from zorlek.site import refreshing
from zorlek.site.markets.listing import (
    Listing,
    MarketState,
    events_of,
    listing_of,
    movers_first,
    series_of,
    title_and_labels,
)
from zorlek.site.prices import histories_of, search_of
from zorlek.site.runs import chart_cache

PER_PAGE = 50
EVENT_LINES = 12  # six colours, solid and dashed


class BotResult(NamedTuple):
    run: Run
    fills: int
    fees: int
    pnl: int


@require_safe
def market_list(request: HttpRequest, slug: str, kind: str = "markets") -> HttpResponse:
    """`kind` is markets, events or series. A search finds an event by any of its markets."""
    season, now = season_for(request.user, slug), timezone.now()
    if season.traits.on_chain:
        raise Http404("A chain season has no markets.")
    query, series = search_of(request)
    context = {"season": season, "hidden": season.hides_tape(now), "kind": kind}
    context["poll_seconds"] = refreshing.seconds_for(season, now)
    if listing := listing_of(season, now):
        found = listing.matching(query, series)
        if kind == "markets":
            page = page_of(request, movers_first(found), PER_PAGE)
            rows: list[Any] = listing.states(page)
        elif kind == "events":
            members = listing.markets.filter(event__in=found.values("event"))
            page = page_of(request, events_of(members), PER_PAGE)
            rows = listing.event_rows(page)
        else:
            members = listing.markets.filter(series__in=found.values("series"))
            page = page_of(request, series_of(members), PER_PAGE)
            rows = list(page)
        context |= listing.context | {"page": page, "rows": rows, "query": query, "series": series}
    return render(request, "markets/markets.html", context)


@require_safe
def market_page(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    listing, market = _market(request, slug, pk)
    tape, now, [state] = listing.tape, timezone.now(), listing.states([market])
    context = listing.context | {
        "season": tape.season,
        "state": state,
        "chart": _chart(listing, [(f"{state.outcome} mark", state)]),
        "event_size": market.event and listing.markets.filter(event=market.event).count(),
    }
    if tape.stage == Stage.LIVE and (tape.season.is_practice or now >= tape.season.closes):
        chart_cache.catch_up(tape.runs.all(), now)
        results, pending = _results(tape, market)
        context |= {
            "results": page_of(request, results, PER_PAGE),
            "shows_results": True,
            "pending": pending,
        }
        if pending:
            context["poll_seconds"] = refreshing.CATCHING_UP_SECONDS
    return render(request, "markets/market.html", context)


@require_safe
def event_page(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """The event that this market belongs to."""
    listing, market = _market(request, slug, pk)
    if market.event is None:
        raise Http404("This market belongs to no event.")
    title, labelled = title_and_labels(listing.states(listing.markets.filter(event=market.event)))
    # A resolved event's losers are all at 0, so choose the lines by their peak price.
    drawn = sorted(labelled, key=lambda pair: -_peak_price(pair[1]))[:EVENT_LINES]
    page = page_of(request, [state for _, state in labelled], PER_PAGE)
    context = listing.context | {
        "season": listing.tape.season,
        "market": market,
        "title": title,
        # In a fixed order, so that a line keeps its colour when it overtakes another.
        "chart": _chart(listing, sorted(drawn, key=lambda pair: pair[1].market.pk)),
        "lines": len(drawn),
        "page": page,
    }
    return render(request, "markets/event.html", context)


def _market(request: HttpRequest, slug: str, pk: int) -> tuple[Listing, Market]:
    market = get_object_or_404(season_for(request.user, slug).markets, pk=pk)
    return Listing(tape_for(request.user, slug, market.stage), timezone.now()), market


def _peak_price(state: MarketState) -> int:
    return max(state.latest.spark, default=0) if state.latest else 0


def _chart(listing: Listing, labelled: list[tuple[str, MarketState]]) -> Chart | None:
    labels = {state.market.market_id: label for label, state in labelled}
    histories, tape = histories_of(listing.prices, labels), listing.tape
    lines = [(label, histories[name]) for name, label in labels.items() if name in histories]
    if not lines:
        return None
    return price_chart(lines, tape.first_ts, listing.prices.through_ts, tape.outages)


def _results(tape: Tape, market: Market) -> tuple[list[BotResult], int]:
    """The bots that traded the market, the best first, and how many runs' totals are not cached."""
    counting = tape.runs.filter(counts=True)
    runs = with_rulings(counting).select_related("entry__bot").defer("log", "closes").in_bulk()
    totals = chart_cache.totals_in(number_of(tape, market), counting)
    results = [BotResult(runs[pk], *own) for pk, own in totals.items() if pk in runs and own]
    pending = sum(pk not in totals and run.fills > 0 for pk, run in runs.items())
    return sorted(results, key=lambda result: (-result.pnl, result.run.pk)), pending

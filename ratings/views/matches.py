"""A season's matches, and the arithmetic of each."""

import json
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import match_for, season_for
from arena.models import Trade, TransactionGroup
from ratings.models import Match, RatingDay
from ratings.scoring import edge
from seasons.models import Market, Season, Stage
from seasons.rules import DAY
from submissions.models import Entry
from zorlek.lib.web import page_of

PER_PAGE = 50


def newest_first(season: Season, *entries: Entry) -> QuerySet[Match]:
    """The season's matches in which all of `entries` took part, unless its tape is hidden."""
    if season.hides_tape(timezone.now()):
        return season.matches.none()
    found = season.matches.select_related("trade", "entry__bot", "opponent__bot")
    for entry in entries:
        found = found.filter(Q(entry=entry) | Q(opponent=entry))
    return found.order_by("-ts", "-pk")


def markets_of(season: Season, trades: Iterable[Trade]) -> dict[str, Market]:
    """The markets that these trades were in, by id."""
    ids = {trade.market_id for trade in trades if trade.market_id}
    found = season.markets.filter(stage=Stage.LIVE, market_id__in=ids)
    return {market.market_id: market for market in found}


class Paged:
    """Matches for a paginator. Skipping rows reads only the index, from whichever end is nearer."""

    def __init__(self, matches: QuerySet[Match]) -> None:
        self.matches, self.total = matches, matches.count()

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, page: slice) -> QuerySet[Match]:
        start, stop, _ = page.indices(self.total)
        ids = self.matches.values_list("pk", flat=True)
        if start > self.total // 2:
            ids, start, stop = ids.reverse(), self.total - stop, self.total - start
        return self.matches.filter(pk__in=list(ids[start:stop]))


@require_safe
def match_list(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(request.user, slug)
    entered = season.entries.select_related("bot")
    names = [name.replace("\0", "") for name in request.GET.getlist("bot")[:2]]
    entries = [get_object_or_404(entered, bot__slug=name) for name in names]
    page = page_of(request, Paged(newest_first(season, *entries)), PER_PAGE)
    context = {"season": season, "entries": entries, "page": page}
    context["hidden"] = season.hides_tape(timezone.now())
    return render(request, "ratings/matches.html", context)


@require_safe
def match(request: HttpRequest, pk: int) -> HttpResponse:
    trade = match_for(request.user, pk)
    unrated = trade.season.matches.filter(trade=trade, score=None, edge__isnull=False)
    over_cap = not trade.voided_at and unrated.exists()
    result = None if over_cap else edge.judge(trade.gave_value, trade.got_value)
    pair = [trade.entry, trade.counterparty]
    rated = RatingDay.objects.filter(entry__in=pair, day=trade.ts // DAY)
    days = {day.entry_id: day for day in rated}

    def side(entry: Any, legs: list[dict[str, Any]], value: str, won: float) -> dict[str, Any]:
        return {
            "entry": entry,
            "legs": [_leg(leg) for leg in legs],
            "value": Fraction(value) if value else None,
            "exact": value,
            "won": result is not None and result.score == won,
            "day": days.get(entry.pk),
        }

    sides = [
        side(trade.entry, trade.got, trade.got_value, edge.WIN),
        side(trade.counterparty, trade.gave, trade.gave_value, edge.LOSS),
    ]
    priced = all(each["value"] is not None for each in sides)
    low, high = sorted(sides, key=lambda each: each["value"]) if priced else (None, None)
    context = {
        "season": trade.season,
        "trade": trade,
        "market": markets_of(trade.season, [trade]).get(trade.market_id),
        "settlement": _settlement(trade) if trade.season.traits.on_chain else None,
        "sides": sides,
        "low": low,
        "high": high,
        "counts": result is not None,
        "over_cap": over_cap,
        "edge": abs(result.edge) if result else None,
        "draw_band": edge.DRAW_BAND,
        "min_value": edge.MIN_VALUE,
    }
    return render(request, "ratings/match.html", context)


def _settlement(trade: Trade) -> dict[str, Any] | None:
    """What finds a chain trade in a block explorer. Its key starts with its group's id."""
    key = trade.source_key.partition(":")[0]
    group = TransactionGroup.objects.filter(wallet__entry=trade.entry, key=key).first()
    if group is None:
        return None
    ids = [each["id"] for each in json.loads(group.transactions)]
    return {"round": group.round, "group": "" if key in ids else key, "transactions": ids}


def _leg(leg: dict[str, Any]) -> dict[str, Any]:
    amount = Fraction(leg["amount"])
    mid = None if leg.get("mid") is None else Fraction(leg["mid"])
    value = None if mid is None else amount * mid
    return leg | {"exact_mid": leg.get("mid"), "mid": mid, "value": value}

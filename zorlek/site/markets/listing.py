"""A tape's markets, events and series as pages list them. Only the page shown is loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import Abs
from django.urls import reverse

from arena.access import public_tapes
from arena.models import Tape
from seasons.models import Market, Season, Stage
from seasons.rules import DAY, ONE
from submissions.bots import folded
from zorlek.reports.names import outcome_names, split_questions
from zorlek.site import prices, refreshing
from zorlek.site.models import MarketChart

FEED_STALE_AFTER = timedelta(seconds=60)

_UNRESOLVED = Q(chart__resolved_ts=None)


@dataclass(frozen=True)
class MarketState:
    market: Market
    latest: MarketChart | None  # None until the tape has a price for it
    listing: "Listing"
    shares_question: bool  # with another market, so its id is shown too

    @property
    def url(self) -> str:
        return f"{self.listing.url}{self.market.pk}/"

    @property
    def title(self) -> str:
        return self.market.question or self.market.market_id

    @property
    def outcome(self) -> str:
        """The name of the outcome that is priced: YES, or what the venue calls it."""
        return outcome_names(self.market.outcomes)[0]

    @property
    def resolved_ts(self) -> int | None:
        return self.latest.resolved_ts if self.latest else None

    @property
    def move(self) -> int | None:
        """The price's change in the tape's latest 24 hours. None if it resolved before them."""
        is_old = self.resolved_ts and self.resolved_ts <= self.listing.prices.through_ts - DAY
        return self.latest.move if self.latest and not is_old else None

    @property
    def is_trading(self) -> bool:
        is_quoted = bool(self.latest and (self.latest.bid or self.latest.ask))
        return is_quoted and not (self.listing.is_over or self.listing.feed_stopped_at)

    @property
    def status(self) -> str:
        if self.latest and self.resolved_ts is not None:
            (yes, no), paid = outcome_names(self.market.outcomes), self.latest.mark
            return f"Resolved {({ONE: yes, 0: no}).get(paid, f'at {paid / ONE:g}')}"
        if self.listing.is_over:
            return "Unresolved"
        return "Trading" if self.is_trading else "No quotes"


class Listing:
    def __init__(self, tape: Tape, now: datetime) -> None:
        self.tape, self.now, self.prices = tape, now, prices.chart_of(tape, now)
        self.url = reverse("markets", args=[tape.season.slug])
        self.is_over = self.prices.through_ts >= tape.last_ts
        self.feed_stopped_at = feed_stopped_at(tape, now)
        self.markets = Market.objects.filter(season=tape.season_id, stage=tape.stage).order_by()

    @property
    def context(self) -> dict[str, Any]:
        """For every page that shows its prices."""
        is_growing = self.tape.sealed_ts < self.tape.last_ts
        is_behind = self.prices.through_ts < self.tape.sealed_ts and not is_growing
        if is_behind:
            seconds = refreshing.CATCHING_UP_SECONDS
        else:
            seconds = refreshing.seconds_for(self.tape.season, self.now)
        return {
            "listing": self,
            "tape": self.tape,
            "prices": self.prices,
            "feed_stopped_at": self.feed_stopped_at,
            "poll_seconds": seconds,
        }

    @cached_property
    def counts(self) -> dict[str, int]:
        return self.markets.aggregate(
            markets=Count("*"),
            events=Count("event", distinct=True),
            series_count=Count("series", distinct=True),
        )

    def matching(self, query: str = "", series: str = "") -> QuerySet[Market]:
        """Those that have every word of the query, whatever its case and accents."""
        words = [Q(chart__search_text__contains=word) for word in folded(query).split()]
        return self.markets.filter(*words, Q(series=series) if series else Q())

    def states(self, markets: Iterable[Market]) -> list[MarketState]:
        markets = list(markets)
        latest = self.prices.markets.defer("history").in_bulk([market.pk for market in markets])
        questions = Counter(market.question for market in markets if market.question)
        return [MarketState(m, latest.get(m.pk), self, questions[m.question] > 1) for m in markets]

    def movers(self, count: int) -> list[MarketState]:
        return self.states(movers_first(self.markets)[:count])

    def event_rows(self, events: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Rows of `events_of`, each with a title and its favourite or winner."""
        members = defaultdict(list)
        for state in self.states(self.markets.filter(event__in=[row["event"] for row in events])):
            members[state.market.event].append(state)
        rows = []
        for row in events:
            title, labelled = title_and_labels(members[row["event"]])
            label, leader = labelled[0]
            pk = min(state.market.pk for _, state in labelled)
            rows.append(row | {"pk": pk, "title": title, "label": label, "leader": leader})
        return rows


def movers_first(markets: QuerySet[Market]) -> QuerySet[Market]:
    """Unresolved markets by the day's move, then the others from the latest payout back."""
    paid, moved = F("chart__resolved_ts"), Abs("chart__move")
    return markets.order_by(paid.desc(nulls_first=True), moved.desc(nulls_last=True), "market_id")


def events_of(markets: QuerySet[Market]) -> QuerySet[Any]:
    """Open ones from the next to end, then the others from the latest back."""
    events = markets.exclude(event=None).values("event")
    return events.annotate(
        next_ts=Min("end_ts", filter=_UNRESOLVED), last_ts=Max("end_ts"), **_counts()
    ).order_by(F("next_ts").asc(nulls_last=True), F("last_ts").desc(nulls_last=True), "event")


def series_of(markets: QuerySet[Market]) -> QuerySet[Any]:
    series = markets.exclude(series=None).values("series")
    return series.annotate(events=Count("event", distinct=True), **_counts()).order_by("series")


def title_and_labels(states: Sequence[MarketState]) -> tuple[str, list[tuple[str, MarketState]]]:
    """An event's title, and its markets under short labels, the highest price first."""
    ordered = sorted(states, key=lambda s: (-(s.latest.mark if s.latest else 0), s.market.pk))
    title, labels = split_questions([state.market.question for state in ordered])
    if len(ordered) == 1:
        labels = [ordered[0].outcome]
    elif len(set(labels)) < len(labels) or not all(labels):
        labels = [state.market.market_id for state in ordered]
    return title or ordered[0].market.event or "", list(zip(labels, ordered, strict=True))


def listing_of(season: Season, now: datetime) -> Listing | None:
    """The listing of the season's public tape. A begun tape is preferred, then the live stage's."""
    tape = max(
        public_tapes(season, now).filter(stage__in=Stage.values),
        key=lambda tape: (tape.sealed_ts >= tape.first_ts, tape.stage == Stage.LIVE),
        default=None,
    )
    return Listing(tape, now) if tape else None


def feed_stopped_at(tape: Tape, now: datetime) -> datetime | None:
    """When a live tape last got prices, if that is too long ago."""
    if not tape.season.has_live_feed or not tape.first_ts <= now.timestamp() <= tape.last_ts:
        return None
    heard_ts = tape.heard_at.timestamp() if tape.heard_at else tape.first_ts
    last = datetime.fromtimestamp(max(tape.first_ts, min(heard_ts, tape.sealed_ts)), now.tzinfo)
    return last if now - last > FEED_STALE_AFTER else None


def _counts() -> dict[str, Count]:
    return {"count": Count("pk"), "unresolved": Count("pk", filter=_UNRESOLVED)}

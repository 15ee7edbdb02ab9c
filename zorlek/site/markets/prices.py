"""Each market's price history and latest state, cached so that pages need not read the tape."""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from arena.access import public_tapes
from arena.models import Tape
from arena.tape_store.chunks import StoredTape, markets_of
from ratings.boards.ranking import downsample
from seasons.models import Market, Season, Stage
from seasons.rules import DAY, ONE
from zorlek.site.models import TapeChart
from zorlek.site.runs.chart_data import ChartData

PAGE_SECONDS = 1.0
JOB_SECONDS = 30.0
FRESH = timedelta(seconds=5)  # however many are watching, one page in this time reads the tape
SILENCE = timedelta(seconds=60)


@dataclass(frozen=True)
class MarketState:
    """Prices are millionths. A market that has had no row has none."""

    market: Market
    url: str
    is_over: bool  # its tape has ended
    is_stale: bool  # the feed has stopped
    shares_question: bool  # so only its id tells it from another
    mark: int | None = None
    move: int | None = None  # in the latest 24 hours of the tape
    bid: int | None = None
    ask: int | None = None
    resolved_ts: int | None = None
    spark: tuple[int, ...] = ()

    @property
    def title(self) -> str:
        return self.market.question or self.market.market_id

    @property
    def is_trading(self) -> bool:
        return bool(self.bid or self.ask) and not (self.is_over or self.is_stale)

    @property
    def status(self) -> str:
        if self.resolved_ts is not None:
            paid = self.mark or 0
            return {ONE: "Resolved YES", 0: "Resolved NO"}.get(paid, f"Resolved at {paid / ONE:g}")
        if self.is_over:
            return "Unresolved"
        return "Trading" if self.is_trading else "No quotes"


def shown_tape(season: Season, now: datetime) -> Tape | None:
    """The public tape that visitors care most about: the one that counts, once it has begun."""
    return max(
        public_tapes(season, now).filter(phase__in=Stage.values),
        key=lambda tape: (tape.sealed_ts >= tape.first_ts, tape.phase == Stage.LIVE),
        default=None,
    )


def feed_stopped_at(tape: Tape, now: datetime) -> datetime | None:
    """When a live tape last got prices, if that is too long ago."""
    if not tape.season.has_live_feed or not tape.first_ts <= now.timestamp() <= tape.last_ts:
        return None
    heard_ts = tape.heard_at.timestamp() if tape.heard_at else tape.first_ts
    last = datetime.fromtimestamp(max(tape.first_ts, min(heard_ts, tape.sealed_ts)), now.tzinfo)
    return last if now - last > SILENCE else None


def chart_of(tape: Tape, now: datetime, seconds: float = PAGE_SECONDS) -> TapeChart:
    """The tape's cache, extended for up to `seconds` if it is due."""
    empty = {"through_ts": tape.first_ts - 1, "drawn_at": now - FRESH}
    chart, _ = TapeChart.objects.defer("data").get_or_create(tape=tape, defaults=empty)
    due = TapeChart.objects.filter(pk=chart.pk, drawn_at__lte=now - FRESH)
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


def states(tape: Tape, chart: TapeChart, now: datetime) -> list[MarketState]:
    """Unresolved markets first, and among them the day's biggest movers."""
    root = reverse("markets", args=[tape.season.slug])
    is_over, is_stale = chart.through_ts >= tape.last_ts, bool(feed_stopped_at(tape, now))
    markets = markets_of(tape)
    asked = Counter(market.question for market in markets if market.question)

    def state(market: Market) -> MarketState:
        url, latest = f"{root}{market.pk}/", chart.latest.get(market.market_id, {})
        return MarketState(market, url, is_over, is_stale, asked[market.question] > 1, **latest)

    found = map(state, markets)
    return sorted(found, key=lambda s: (s.resolved_ts is not None, -abs(s.move or 0), s.title))


def price_chart(tape: Tape, chart: TapeChart, market_id: str) -> dict[str, Any] | None:
    if market_id not in chart.latest:
        return None
    data = ChartData(**chart.data)
    last_ts = data.resolved.get(market_id, data.through_ts)
    ends, marks = np.array(data.marks[market_id]).T
    # A point for every period, so that the line runs right up to each outage.
    periods = np.arange(ends[0], last_ts + data.width, data.width)
    values = marks[ends.searchsorted(periods, "right") - 1] / ONE
    series = {"label": "YES mark", "values": values.tolist()}
    x = np.minimum(periods, last_ts).tolist()
    spec = {"x": x, "series": [series], "format": "price", "height": 320}
    return spec | {"gaps": tape.outages}


def _extend(chart: TapeChart, tape: Tape, deadline: float) -> None:
    source = StoredTape(tape)
    data = ChartData(**chart.data) if chart.data else ChartData.of(source)
    for _ in data.grow(source, (), tape.sealed_ts):
        if time.monotonic() > deadline:
            break
    chart.data, chart.through_ts = vars(data), data.through_ts
    chart.latest = {market_id: _latest(data, market_id) for market_id in data.marks}
    behind = TapeChart.objects.filter(pk=chart.pk, through_ts__lt=data.through_ts)
    behind.update(data=chart.data, through_ts=chart.through_ts, latest=chart.latest)


def _latest(data: ChartData, market_id: str) -> dict[str, Any]:
    marks = data.marks[market_id]
    day_ago = next((mark for ts, mark in reversed(marks) if ts <= data.through_ts - DAY), None)
    bid, ask = data.books[market_id]
    return {
        "mark": marks[-1][1],
        "move": marks[-1][1] - (marks[0][1] if day_ago is None else day_ago),
        "bid": bid or None,
        "ask": ask if ask < ONE else None,
        "resolved_ts": data.resolved.get(market_id),
        "spark": downsample([mark for _, mark in marks]),
    }

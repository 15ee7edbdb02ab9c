"""The race on a season's page: the leaders' equity, and how places have moved since yesterday."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from ratings import standings
from ratings.boards.ranking import places_of
from ratings.models import Board, Revision, Slice, Standing
from seasons.models import Season
from seasons.rules import DAY, micros
from zorlek.reports.charts import money_line
from zorlek.site.models import DailyPlaces

LINES = 6  # one for each of the charts' colours


def note_places(now: datetime | None = None) -> None:
    """Store today's order of each open board. Tomorrow's rises and falls are measured from it."""
    today = int((now or timezone.now()).timestamp()) // DAY
    for season_id, pk in Revision.objects.filter(locked_at=None).values_list("season", "pk"):
        rows = Standing.objects.filter(revision=pk, slice=Slice.SEASON)
        places = places_of(rows.only("board", "entry", "status", "rank"))
        DailyPlaces.objects.update_or_create({"places": places}, season_id=season_id, day=today)
    DailyPlaces.objects.filter(day__lt=today - 1).delete()


def race(season: Season, now: datetime) -> dict[str, Any]:
    revision = standings.latest(season)
    if revision is None:
        return {}
    yesterday = DailyPlaces.objects.filter(season=season, day=int(now.timestamp()) // DAY - 1)
    before = None if revision.locked_at else yesterday.values_list("places", flat=True).first()
    return {"race_chart": _chart(season, revision), "yesterday": before or {}}


def _chart(season: Season, revision: Revision) -> dict[str, Any] | None:
    """The main board's leaders or, until it ranks anyone, those with the best PnL."""
    main = Board.RATING if season.traits.has_matches else Board.COMPOSITE
    leaders = list(standings.ranked(revision, main).values_list("entry", flat=True)[:LINES])
    pnl = standings.rows(revision, Board.PNL).exclude(status=Standing.Status.DISQUALIFIED)
    pnl = pnl.select_related("run").defer("run__log")
    rows = [*pnl.filter(entry__in=leaders), *pnl.exclude(entry__in=leaders)[: LINES - len(leaders)]]
    start = 0 if season.traits.on_chain else micros(season.rules.starting_cash)
    series = [_line(row, start) for row in rows if row.detail["history"]]
    return {"series": series, "format": "money", "height": 300} if series else None


def _line(row: Standing, start: int) -> dict[str, Any]:
    points = {ts: start + made for ts, made in row.detail["history"]}
    # The standings lag by up to a minute, so add the run's latest equity.
    if row.run and row.run.reached_ts and row.run.reached_ts > max(points):
        points[row.run.reached_ts] = row.run.equity
    return money_line(row.entry.bot.name, points)

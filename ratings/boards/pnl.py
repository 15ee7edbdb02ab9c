"""The PnL board and its four slices, from valuations and flows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from django.db import connection
from django.db.models import Max, Min, OuterRef, QuerySet, Subquery

from arena.models import Valuation
from ratings.boards.ranking import Entrant, Order, downsample, rank
from ratings.models import Board, Revision, Slice, Standing, Title
from ratings.scoring import pnl
from ratings.scoring.pnl import Point
from seasons.models import Season
from seasons.rules import DAY

# A season holds millions of valuations, so each slice samples only this many points in time.
STEPS = {Slice.DAY: 12, Slice.WEEK: 14, Slice.SEASON: 48}

# One index look-up for each entry at each instant. The ORM would need a query for each instant.
_AT_INSTANTS = """
    WITH instant (ts) AS (VALUES {instants})
    SELECT entry_id, ts, value FROM arena_valuation WHERE id IN (
        SELECT (
            SELECT own.id FROM arena_valuation own
            WHERE own.entry_id = entry.id AND own.ts <= instant.ts
            ORDER BY own.ts DESC LIMIT 1
        )
        FROM submissions_entry entry CROSS JOIN instant WHERE entry.season_id = %s
    )
"""


def last_second(season: Season) -> int | None:
    """The timestamp of the season's newest valuation."""
    ts: int | None = _one_each(season, "-ts").aggregate(last=Max("ts"))["last"]
    return ts


def build(season: Season, entrants: list[Entrant], end: int) -> list[Standing]:
    """Every slice ends at second `end`."""
    rules = season.rules
    instants = _instants(_one_each(season, "ts").aggregate(ts=Min("ts"))["ts"] or end, end)
    valuations = _sample(season, {ts for times in instants.values() for ts in times})
    flows = _by_entry(season.flows.exclude(value=0).values_list("entry", "ts", "value"))
    curves = {bot.entry: pnl.curve(valuations[bot.entry], flows[bot.entry]) for bot in entrants}
    elsewhere = _other_seasons(season)

    def row(bot: Entrant, period: Slice) -> tuple[Order, Standing]:
        curve, times = curves[bot.entry], instants[period]
        made = pnl.between(curve, times[0], end)
        if period == Slice.ALL:
            made += elsewhere[bot.bot]
        return (-made,), bot.standing(
            Board.PNL,
            season,
            rules,
            slice=period,
            pnl=made,
            value=max(valuations[bot.entry])[1] if curve else None,
            spark=[pnl.at(curve, ts) for ts in downsample(times)],
            detail={"history": curve} if period == Slice.SEASON else {},
        )

    boards = {period: rank(row(bot, period) for bot in entrants) for period in Slice}
    for standing in boards[Slice.SEASON]:
        if standing.rank == 1:
            standing.title = Title.APEX_TRADER
    return [standing for board in boards.values() for standing in board]


def _instants(first: int, end: int) -> dict[Slice, list[int]]:
    """Evenly spaced seconds from each slice's start to its end."""
    starts = {Slice.DAY: end - DAY, Slice.WEEK: end - 7 * DAY, Slice.SEASON: first}
    instants = {}
    for period, steps in STEPS.items():
        start = max(starts[period], first)
        instants[period] = [start + (end - start) * step // steps for step in range(steps + 1)]
    return instants | {Slice.ALL: instants[Slice.SEASON]}


def _sample(season: Season, instants: set[int]) -> dict[int, list[Point]]:
    """Each entry's first valuation, and the one that stood at each of the instants."""
    query = _AT_INSTANTS.format(instants=", ".join(["(%s)"] * len(instants)))
    with connection.cursor() as cursor:
        cursor.execute(query, [*instants, season.pk])
        sampled = cursor.fetchall()
    return _by_entry({*_one_each(season, "ts").values_list("entry", "ts", "value"), *sampled})


def _one_each(season: Season, order: str) -> QuerySet[Valuation]:
    """Each entry's first valuation in `order`, at the cost of one index look-up per entry."""
    own = Valuation.objects.filter(entry=OuterRef("pk")).order_by(order)
    picked = season.entries.annotate(valuation=Subquery(own.values("pk")[:1]))
    return Valuation.objects.filter(pk__in=picked.values("valuation"))


def _by_entry(rows: Iterable[tuple[int, int, int]]) -> dict[int, list[Point]]:
    points = defaultdict(list)
    for entry, ts, amount in rows:
        points[entry].append((ts, amount))
    return points


def _other_seasons(season: Season) -> Counter[int]:
    """What each bot made in the other seasons of this unit that had begun by this one's close."""
    rows = Standing.objects.filter(
        revision__in=Revision.objects.current().filter(season__in=list(_same_unit(season))),
        board=Board.PNL,
        slice=Slice.SEASON,
    ).exclude(status=Standing.Status.DISQUALIFIED)
    made: Counter[int] = Counter()
    for bot, amount in rows.values_list("entry__bot", "pnl"):
        made[bot] += amount or 0
    return made


def _same_unit(season: Season) -> Iterator[Season]:
    """The seasons whose PnL adds to this one's all-time total.

    Their currency and network must match, and simulated and practice seasons are kept apart from
    real ones.
    """

    def unit(of: Season) -> tuple[str, str, bool, bool]:
        network = of.rules.network if of.traits.on_chain else ""
        return of.unit, network, of.simulated, of.is_practice

    public = Season.objects.filter(unlisted=False, cancelled_at=None)
    others = public.filter(live_starts__lt=season.closes).exclude(pk=season.pk)
    return (other for other in others if unit(other) == unit(season))

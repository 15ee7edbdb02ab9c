"""What all boards share: the entries on them, their ranking, and sparkline sampling."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef

from arena.access import with_rulings
from arena.models import Run, Valuation
from ratings.boards.records import Record, records_of
from ratings.models import Board, Standing
from seasons.models import Season
from seasons.rules import Rules
from submissions.models import Disqualification

Status = Standing.Status
Order = tuple[float, ...]

SPARKLINE_POINTS = 24

Value = TypeVar("Value")
Places = dict[str, dict[str, int]]  # by board, then by the entry's id as a string, for JSON


@dataclass(frozen=True)
class Entrant:
    entry: int
    bot: int
    run: Run | None
    record: Record
    disqualified_for: str
    is_baseline: bool

    def standing(self, board: Board, season: Season, rules: Rules, **figures: Any) -> Standing:
        """This entry's row on a board, with its status set but no rank yet."""
        if board == Board.COMPOSITE or not season.traits.has_matches:
            progress = self.run.trading_days if self.run else 0
            needed, short = rules.min_trading_days, Status.UNRANKED
        else:
            progress, needed, short = self.record.matches, rules.min_peer_trades, Status.PROVISIONAL
        status = Status.RANKED if progress >= needed else short
        if self.is_baseline:
            status = Status.BASELINE
        return Standing(
            board=board,
            entry_id=self.entry,
            run_id=self.run.pk if self.run else None,
            status=Status.DISQUALIFIED if self.disqualified_for else status,
            reason=self.disqualified_for,
            progress=progress,
            needed=needed,
            **figures,
        )


def entrants_of(season: Season) -> list[Entrant]:
    """Entries with a result or a disqualification, sorted by name so that ties are too."""
    counting = with_rulings(Run.objects.filter(entry__season=season, counts=True))
    counting = counting.only("entry", "reason", "closes", "trading_days", "luck_t", "luck_events")
    runs = {run.entry_id: run for run in counting}
    out = disqualified(season)
    records = records_of(season)
    valued = Exists(Valuation.objects.filter(entry=OuterRef("pk")))
    entries = season.entries.current().annotate(valued=valued)
    rows = entries.order_by("bot__slug").values_list("pk", "bot", "is_baseline", "valued")
    return [
        Entrant(pk, bot, runs.get(pk), records.get(pk) or Record(), out.get(pk, ""), is_baseline)
        for pk, bot, is_baseline, has_value in rows
        if has_value or pk in runs or pk in out or pk in records
    ]


def disqualified(season: Season) -> dict[int, str]:
    """The reason code of each disqualified entry, by entry id."""
    in_force = Disqualification.objects.in_force().filter(entry__season=season)
    return dict(in_force.values_list("entry", "reason"))


def rank(rows: Iterable[tuple[Order, Standing]]) -> list[Standing]:
    """Number a board's rows, lowest order first. Equals share a rank, and the next is skipped."""

    def place(row: tuple[Order, Standing]) -> tuple[bool, bool, Order]:
        order, standing = row
        listed = standing.status in (Status.RANKED, Status.BASELINE)
        return not listed, standing.status == Status.DISQUALIFIED, order

    ordered = sorted(rows, key=place)
    for position, (_, standing) in enumerate(ordered, 1):
        standing.position = position
    first_with: dict[Order, int] = {}
    ranked = (row for row in ordered if row[1].status == Status.RANKED)
    for number, (order, standing) in enumerate(ranked, 1):
        standing.rank = first_with.setdefault(order, number)
    return [standing for _, standing in ordered]


def downsample(values: Sequence[Value], points: int = SPARKLINE_POINTS) -> list[Value]:
    """Evenly spaced values, the first and last among them."""
    if len(values) <= points:
        return list(values)
    return [values[round(step * (len(values) - 1) / (points - 1))] for step in range(points)]


def places_of(rows: Iterable[Standing]) -> Places:
    """Each bot's rank or, while it has none, where its figure puts it. `rows` are in order."""
    places: Places = defaultdict(dict)
    for row in rows:
        if row.status not in Standing.NOT_COMPETING:
            board = places[row.board]
            board[str(row.entry_id)] = row.rank or len(board) + 1
    return dict(places)


def places_gained(row: Standing, before: Places, now: Places) -> int | None:
    was, place = (each.get(row.board, {}).get(str(row.entry_id)) for each in (before, now))
    return was - place if was and place else None

"""Wins, draws and losses, against each opponent and in all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Count, QuerySet
from numpy.typing import NDArray

from ratings.models import Match
from ratings.scoring.edge import DRAW, LOSS, WIN
from seasons.models import Season

RIVALRIES = 20  # kept for a profile's head-to-head table
# Plain SQL, because the ORM's upsert cannot add to a column.
_ADD = (
    "INSERT INTO ratings_headtohead AS total (season_id, entry_id, opponent_id, wins, draws,"
    " losses) VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (entry_id, opponent_id) DO UPDATE SET"
    " wins = total.wins + excluded.wins, draws = total.draws + excluded.draws,"
    " losses = total.losses + excluded.losses"
)


class Rivalry(NamedTuple):
    opponent: int
    wins: int
    draws: int
    losses: int

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses


class Record(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0
    opponents: int = 0
    rivalries: Sequence[Rivalry] = ()  # the most played, in order
    most_beaten: Rivalry | None = None

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses


def add_to_totals(season: Season, matches: QuerySet[Match], sign: int = 1) -> None:
    """Count those of `matches` that have a score. A `sign` of -1 takes them out again."""
    totals: dict[tuple[int, int], Counter[float]] = defaultdict(Counter)
    results = matches.exclude(score=None).values_list("entry", "opponent", "score")
    for a, b, score, number in results.annotate(number=Count("*")):
        totals[min(a, b), max(a, b)][score if a < b else 1 - score] += sign * number
    rows = [(season.pk, *pair, won[WIN], won[DRAW], won[LOSS]) for pair, won in totals.items()]
    with connection.cursor() as cursor:
        cursor.executemany(_ADD, rows)


def records_of(season: Season) -> dict[int, Record]:
    """Each entry's record in the matches that count."""
    pairs = season.head_to_heads.exclude(wins=0, draws=0, losses=0)
    columns = ("entry", "opponent", "wins", "draws", "losses")
    ours = np.array(pairs.values_list(*columns), np.intp).reshape(-1, len(columns))
    both_sides = np.concatenate([ours, ours[:, [1, 0, 4, 3, 2]]])
    rows = both_sides[np.lexsort((both_sides[:, 1], both_sides[:, 0]))]
    entries, starts = np.unique(rows[:, 0], return_index=True)
    records = map(_record, np.split(rows[:, 1:], starts[1:]))
    return dict(zip(entries.tolist(), records, strict=False))


def _record(rivalries: NDArray[np.intp]) -> Record:
    rivalries = rivalries[np.argsort(-rivalries[:, 1:].sum(axis=1), kind="stable")]
    wins, draws, losses = rivalries[:, 1:].sum(axis=0).tolist()
    most_played = [Rivalry(*row) for row in rivalries[:RIVALRIES].tolist()]
    most_beaten = Rivalry(*rivalries[rivalries[:, 1].argmax()].tolist()) if wins else None
    return Record(wins, draws, losses, len(rivalries), most_played, most_beaten)

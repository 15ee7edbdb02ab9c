"""Wins, draws and losses, against each opponent and in all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, QuerySet

from ratings.edge import DRAW, LOSS, WIN
from ratings.models import Match

COLUMN = {WIN: 0, DRAW: 1, LOSS: 2}


class Rivalry(NamedTuple):
    opponent: int
    wins: int
    draws: int
    losses: int

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses


@dataclass
class Record:
    rivalries: list[Rivalry] = field(default_factory=list)  # the most played first

    def __post_init__(self) -> None:
        self.wins = sum(rivalry.wins for rivalry in self.rivalries)
        self.draws = sum(rivalry.draws for rivalry in self.rivalries)
        self.losses = sum(rivalry.losses for rivalry in self.rivalries)
        self.matches = self.wins + self.draws + self.losses

    @property
    def most_beaten(self) -> Rivalry | None:
        return max(self.rivalries, key=lambda rivalry: rivalry.wins) if self.wins else None


def tally(matches: QuerySet[Match]) -> dict[int, Record]:
    """Each entry's record in those of `matches` that count."""
    groups = matches.filter(score__isnull=False).values_list("entry", "opponent", "score")
    counts: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for entry, opponent, score, count in groups.annotate(count=Count("*")):
        counts[entry][opponent][COLUMN[score]] += count
        counts[opponent][entry][COLUMN[1 - score]] += count
    return {entry: _record(rivals.items()) for entry, rivals in counts.items()}


def _record(rivals: Iterable[tuple[int, list[int]]]) -> Record:
    ordered = sorted(rivals, key=lambda rival: (-sum(rival[1]), rival[0]))
    return Record([Rivalry(opponent, *results) for opponent, results in ordered])

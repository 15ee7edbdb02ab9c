"""Wins, draws and losses, against each opponent and in all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from ratings.models import Match
from ratings.scoring.edge import DRAW, LOSS, WIN
from ratings.scoring.glicko2 import Games

RIVALRIES = 20  # kept for a profile's head-to-head table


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


def tally(matches: QuerySet[Match]) -> dict[int, Record]:
    """Each entry's record in those of `matches` that count."""
    a, b, score = Games.of(matches.exclude(score=None).values_list("entry", "opponent", "score"))
    # Count each match from both sides, packing (entry, opponent) into one integer.
    pairs, pair = np.unique(np.concatenate([a << 32 | b, b << 32 | a]), return_inverse=True)
    score = np.concatenate([score, 1 - score])
    counts = [np.bincount(pair[score == each], minlength=len(pairs)) for each in (WIN, DRAW, LOSS)]
    rivalries = np.column_stack([pairs & 0xFFFFFFFF, *counts])
    entries, starts = np.unique(pairs >> 32, return_index=True)
    records = map(_record, np.split(rivalries, starts[1:]))
    return dict(zip(entries.tolist(), records, strict=False))


def _record(rivalries: NDArray[np.intp]) -> Record:
    rivalries = rivalries[np.argsort(-rivalries[:, 1:].sum(axis=1), kind="stable")]
    wins, draws, losses = rivalries[:, 1:].sum(axis=0).tolist()
    most_played = [Rivalry(*row) for row in rivalries[:RIVALRIES].tolist()]
    most_beaten = Rivalry(*rivalries[rivalries[:, 1].argmax()].tolist()) if wins else None
    return Record(wins, draws, losses, len(rivalries), most_played, most_beaten)

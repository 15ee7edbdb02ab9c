"""Ratings from a file of dated results, by the same daily periods as a season."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ratings.scoring import glicko2
from ratings.scoring.divisions import division_of
from ratings.scoring.edge import DRAW, LOSS, WIN
from ratings.scoring.glicko2 import START, Field, Games
from zorlek.lib.errors import InputError
from zorlek.lib.figures import utc_date
from zorlek.lib.tables import Rows, read_table

COLUMNS = ("date", "a", "b", "score_a")


class Result(NamedTuple):
    day: date
    a: str
    b: str
    score_a: float


class Player(NamedTuple):
    player: str
    rating: float
    rd: float
    volatility: float
    games: int
    division: str


def read(path: Path) -> list[Result]:
    """Names that differ only in how they were typed are one player, spelled as most often."""
    results = [result for rows in read_table(path, COLUMNS) for result in _results(rows)]
    spellings = Counter(name for result in results for name in (result.a, result.b))
    usual = {_identity(name): name for name, _ in reversed(spellings.most_common())}
    return [r._replace(a=usual[_identity(r.a)], b=usual[_identity(r.b)]) for r in results]


def rate(results: Iterable[Result]) -> list[Player]:
    """The best first. Every day from the first result to the last is a period."""
    ordered = sorted(results)
    games = Counter(name for result in ordered for name in (result.a, result.b))
    index = {name: at for at, name in enumerate(games)}
    days = defaultdict(list)
    for day, a, b, score in ordered:
        days[day.toordinal()].append((index[a], index[b], score))

    # A newcomer's RD is already at its cap, so waiting for a first match changes nothing.
    field, everyone = Field.of([START] * len(index)), np.ones(len(index), dtype=bool)
    previous = None
    for today, played in days.items():
        if previous is not None:
            field = glicko2.rest(field, today - previous - 1)
        field, previous = glicko2.rate_day(field, Games.of(played), everyone), today
    players = [
        Player(name, *rating, games[name], division_of(rating.rating).name)
        for name, rating in zip(index, field.players(), strict=True)
    ]
    return sorted(players, key=lambda player: (-player.rating, player.player))


def _results(rows: Rows) -> Iterator[Result]:
    def score(text: str) -> float:
        value = rows.style.number(text)
        if value not in (WIN, DRAW, LOSS):
            raise ValueError("must be 1 if a won, 0.5 for a draw or 0 if b won")
        return value

    def day(text: str) -> date:
        return utc_date(rows.style.moment(text))

    names = rows.read("a", _name), rows.read("b", _name)
    columns = zip(rows.read("date", day), *names, rows.read("score_a", score), strict=True)
    for position, result in enumerate(map(Result._make, columns)):
        if _identity(result.a) == _identity(result.b):
            raise InputError(f"{rows.place(position)}: {result.a!r} cannot play itself.")
        yield result


def _name(text: str) -> str:
    if not text:
        raise ValueError("is empty")
    name = " ".join(unicodedata.normalize("NFKC", text).split())
    if any(unicodedata.category(char) == "Cc" for char in name):
        raise ValueError("has a control character")
    return name


def _identity(name: str) -> str:
    return name.casefold().removesuffix(".")

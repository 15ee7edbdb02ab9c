"""Glicko-2 for all players at once. Step numbers are those of Glickman's paper."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

TAU = 0.5
MAX_RD = 350.0
MAX_VOLATILITY = 0.1  # uncapped, one day of upsets can send a rating to five figures
RESET_RD = 200.0
SCALE = 173.7178
TOLERANCE = 1e-6
MAX_STEPS = 1_000
# With a huge rating gap the expected score rounds to 0 or 1, and step 3 would divide by zero.
MIN_INFORMATION = 1e-30


class Rating(NamedTuple):
    rating: float = 1500.0
    rd: float = MAX_RD
    volatility: float = 0.06


START = Rating()


class Field(NamedTuple):
    """Every player's rating, as parallel arrays."""

    rating: Floats
    rd: Floats
    volatility: Floats

    @classmethod
    def of(cls, players: Iterable[Rating]) -> Self:
        return cls(*np.array(list(players), dtype=np.float64).reshape(-1, 3).T)

    def players(self) -> list[Rating]:
        return [Rating(*row) for row in np.column_stack(self).tolist()]


class Games(NamedTuple):
    """One period's matches: two indexes into a field, and the first player's score."""

    a: Indexes
    b: Indexes
    score: Floats

    @classmethod
    def of(cls, games: Iterable[tuple[int, int, Any]]) -> Self:
        a, b, score = np.fromiter(chain.from_iterable(games), np.float64).reshape(-1, 3).T
        return cls(a.astype(np.intp), b.astype(np.intp), score)


def rate_day(field: Field, games: Games, entered: NDArray[np.bool_]) -> Field:
    """One day under the season's caps. `entered` marks who has had a match, today's included."""
    rated = rate_period(field, games, max_volatility=MAX_VOLATILITY)
    return rated._replace(rd=np.where(entered, np.minimum(rated.rd, MAX_RD), field.rd))


def rest(field: Field, days: int) -> Field:
    """The field after `days` days without a match."""
    grown = np.sqrt(field.rd**2 + days * (field.volatility * SCALE) ** 2)
    return field._replace(rd=np.minimum(grown, MAX_RD))


def soft_reset(last: Rating) -> Rating:
    halfway = START.rating + (last.rating - START.rating) / 2
    return Rating(halfway, max(last.rd, RESET_RD), START.volatility)


def rate_period(
    field: Field, games: Games, *, tau: float = TAU, max_volatility: float = np.inf
) -> Field:
    """The paper's algorithm, with every match judged on start-of-period values."""
    size = len(field.rating)
    # Step 2.
    mu, phi = (field.rating - START.rating) / SCALE, field.rd / SCALE

    # Steps 3 and 4, with each match counted once for each player.
    player, rival = np.concatenate([games.a, games.b]), np.concatenate([games.b, games.a])
    score = np.concatenate([games.score, 1 - games.score])
    g = (1 / np.sqrt(1 + 3 * phi**2 / np.pi**2))[rival]
    lead = g * (mu[player] - mu[rival])
    odds = np.exp(-np.abs(lead))  # the underdog's, which cannot overflow
    expected = np.where(lead >= 0, 1, odds) / (1 + odds)
    information = np.bincount(player, (g / (1 + odds)) ** 2 * odds, size)
    surprise = np.bincount(player, g * (score - expected), size)

    # Step 5, for those who played.
    played = np.bincount(player, minlength=size) > 0
    variance = 1 / np.maximum(information[played], MIN_INFORMATION)
    sigma = field.volatility.copy()
    found = _volatility(phi[played], sigma[played], variance, variance * surprise[played], tau)
    sigma[played] = np.minimum(found, max_volatility)

    # Steps 6 to 8. With no match there is no information, so only the deviation grows.
    new_phi = 1 / np.sqrt(1 / (phi**2 + sigma**2) + information)
    return Field(field.rating + SCALE * new_phi**2 * surprise, SCALE * new_phi, sigma)


def _volatility(phi: Floats, sigma: Floats, variance: Floats, delta: Floats, tau: float) -> Floats:
    """Step 5's Illinois iteration. Each player stops at their own step, as if rated alone."""
    start, spread = np.log(sigma**2), phi**2 + variance
    excess = delta**2 - spread

    def f(x: Floats, who: Indexes) -> Floats:
        e = np.exp(x)
        fit = e * (excess[who] - e) / (2 * (spread[who] + e) ** 2)
        value: Floats = fit - (x - start[who]) / tau**2
        return value

    everyone = np.arange(len(sigma))
    a, b = start.copy(), start - tau
    b[excess > 0] = np.log(excess[excess > 0])
    # The fit is above -1/2 here, so this ends within tau / 2 + 1 rounds.
    short = np.flatnonzero(excess <= 0)
    while (short := short[f(b[short], short) < 0]).size:
        b[short] -= tau

    fa, fb = f(a, everyone), f(b, everyone)
    for _ in range(MAX_STEPS):
        who = np.flatnonzero(np.abs(b - a) > TOLERANCE)
        if not who.size:
            return np.exp(a / 2)
        c = a[who] + (a[who] - b[who]) * fa[who] / (fb[who] - fa[who])
        fc = f(c, who)
        crossed = fc * fb[who] <= 0
        a[who] = np.where(crossed, b[who], a[who])
        fa[who] = np.where(crossed, fb[who], fa[who] / 2)
        b[who], fb[who] = c, fc
    raise ArithmeticError(f"Glicko-2 volatility did not settle in {MAX_STEPS} steps.")

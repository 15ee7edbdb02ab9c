"""The composite score: 0 to 100 points on a fixed scale, from a run's daily closes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

RETURN_POINTS, SHARPE_POINTS, DRAWDOWN_POINTS, WIN_POINTS = 40, 25, 20, 15
DAILY_CAP = 0.05  # a day's gain counts up to here
RETURN_SCALE = 0.10
SHARPE_SCALE = 3
SD_FLOOR = 0.005
WORST_DRAWDOWN = 0.5  # earns no drawdown points
EARNING_RETURN = 0.02  # the return, without the best day, that earns all of them
FLAT_DAY = 2000  # a day is flat within one part in this many: 0.0005
ANNUALISE = math.sqrt(365)  # turns a daily Sharpe ratio into a yearly one

Number = TypeVar("Number", float, NDArray[np.float64])


class Part(NamedTuple):
    name: str
    measure: float
    points: float
    most: int


@dataclass(frozen=True)
class Score:
    """Returns, the drawdown and the win rate are fractions: 0.05 is 5%."""

    total: float
    return_points: float
    sharpe_points: float
    drawdown_points: float
    win_points: float
    risk_adjusted: float
    sharpe: float
    drawdown: float
    win_rate: float
    total_return: float
    return_without_best: float
    plain_sharpe: float | None  # with no floor on the deviation; None where that is undefined
    days: int

    @property
    def parts(self) -> tuple[Part, ...]:
        return (
            Part("Risk-adjusted return", self.risk_adjusted, self.return_points, RETURN_POINTS),
            Part("Sharpe", self.sharpe, self.sharpe_points, SHARPE_POINTS),
            Part("Max drawdown", self.drawdown, self.drawdown_points, DRAWDOWN_POINTS),
            Part("Win rate", self.win_rate, self.win_points, WIN_POINTS),
        )

    @property
    def order(self) -> tuple[float, float, float]:
        """A sort key with the best first. Rounding stops float noise from breaking a tie."""
        return -round(self.total, 9), -self.total_return, self.drawdown


def score(starting_cash: float, closes: Sequence[float]) -> Score:
    """Score a run's closes, in any unit. Whole millionths make the flat-day test exact."""
    equity = [starting_cash, *closes]
    moves = _moves(equity)
    returns = daily_returns(starting_cash, closes)
    days = len(returns)

    risk_adjusted = math.fsum(c - c * c for c in (min(r, DAILY_CAP) for r in returns))
    sharpe, plain_sharpe = _sharpes(returns)
    peaks = accumulate(equity, max)
    drawdown = max((peak - value) / peak for peak, value in zip(peaks, equity, strict=True))
    wins = sum(change * FLAT_DAY > before for before, change in moves)
    flats = sum(abs(change) * FLAT_DAY <= before for before, change in moves)
    win_rate = (wins + flats / 2) / days if days else 0.5
    total_return = (equity[-1] - starting_cash) / starting_cash
    best = max([0.0, *returns])
    without_best = (total_return - best) / (1 + best)

    earned = points(risk_adjusted, sharpe, drawdown, without_best, win_rate)
    parts = [float(part) if min(equity) > 0 else 0.0 for part in earned]
    return Score(
        total=math.fsum(parts),
        return_points=parts[0],
        sharpe_points=parts[1],
        drawdown_points=parts[2],
        win_points=parts[3],
        risk_adjusted=risk_adjusted,
        sharpe=sharpe,
        drawdown=drawdown,
        win_rate=win_rate,
        total_return=total_return,
        return_without_best=without_best,
        plain_sharpe=plain_sharpe,
        days=len(closes),
    )


def daily_returns(starting_cash: float, closes: Sequence[float]) -> list[float]:
    return [change / before for before, change in _moves([starting_cash, *closes])]


def points(
    risk_adjusted: Number, sharpe: Number, drawdown: Number, without_best: Number, win_rate: Number
) -> tuple[Number, Number, Number, Number]:
    """The four parts' points, for one run or for arrays of runs."""
    kept = _clamp(1 - drawdown / WORST_DRAWDOWN) * _clamp(without_best / EARNING_RETURN)
    return (
        RETURN_POINTS * _squash(risk_adjusted / RETURN_SCALE),
        SHARPE_POINTS * _squash(sharpe / SHARPE_SCALE),
        DRAWDOWN_POINTS * kept,
        WIN_POINTS * win_rate,
    )


def _moves(equity: Sequence[float]) -> list[tuple[float, float]]:
    """Each day's opening value and change. A day that opens with nothing has no return."""
    return [(before, after - before) for before, after in pairwise(equity) if before > 0]


def _sharpes(returns: Sequence[float]) -> tuple[float, float | None]:
    if len(returns) < 2:
        return 0.0, None
    mean = math.fsum(returns) / len(returns)
    sd = math.sqrt(math.fsum((r - mean) ** 2 for r in returns) / (len(returns) - 1))
    return ANNUALISE * mean / max(sd, SD_FLOOR), ANNUALISE * mean / sd if sd > 1e-12 else None


def _squash(x: Number) -> Number:
    return 0.5 + x / (2 * (1 + abs(x)))


def _clamp(x: Number) -> Number:
    clamped: Number = np.clip(x, 0.0, 1.0)
    return clamped

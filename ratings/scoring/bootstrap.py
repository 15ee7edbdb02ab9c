"""The rank range: how far a composite rank moves under a block bootstrap. For display only."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ratings.scoring import composite

BLOCK_DAYS = 5
SEASONS = 200  # how many are resampled
SHOWN = 0.9  # the middle share of the resampled ranks
SEED = 0  # public, unlike a season's own, so anyone gets the same ranges


def rank_ranges(returns: Sequence[Sequence[float]]) -> list[tuple[int, int]] | None:
    """Each bot's best and worst rank, from its daily returns. None with too few days to resample.

    Every bot gets the same days, so a shared good week helps nobody. Only the days that all have
    finished are used.
    """
    days = min(map(len, returns), default=0)
    if days < 2 * BLOCK_DAYS:
        return None
    table = np.array([row[:days] for row in returns])
    ranks = np.array([_ranks(totals(table[:, sample])) for sample in resample_days(days)])
    ranks.sort(axis=0)
    cut = round(SEASONS * (1 - SHOWN) / 2)
    return list(zip(ranks[cut].tolist(), ranks[-1 - cut].tolist(), strict=True))


def resample_days(days: int) -> NDArray[np.intp]:
    """Day numbers for each resampled season. Blocks wrap round, so every day is as likely."""
    blocks = -(-days // BLOCK_DAYS)
    # numpy promises that this older generator's stream will never change.
    starts = np.random.RandomState(SEED).randint(days, size=(SEASONS, blocks, 1))
    return ((starts + np.arange(BLOCK_DAYS)) % days).reshape(SEASONS, -1)[:, :days]


def totals(returns: NDArray[np.float64]) -> NDArray[np.float64]:
    """The composite score of each row of daily returns."""
    capped = np.minimum(returns, composite.DAILY_CAP)
    sd = np.maximum(returns.std(axis=1, ddof=1), composite.SD_FLOOR)
    equity = np.cumprod(1 + returns, axis=1)
    peaks = np.maximum(np.maximum.accumulate(equity, axis=1), 1)
    flat = 1 / composite.FLAT_DAY
    parts = composite.points(
        (capped - capped**2).sum(axis=1),
        composite.ANNUALISE * returns.mean(axis=1) / sd,
        (1 - equity / peaks).max(axis=1),
        equity[:, -1] / (1 + np.maximum(returns.max(axis=1), 0)) - 1,
        ((returns > flat) + (np.abs(returns) <= flat) / 2).mean(axis=1),
    )
    return np.where(equity.min(axis=1) > 0, np.sum(parts, axis=0), 0.0)


def _ranks(scores: NDArray[np.float64]) -> NDArray[np.intp]:
    worse_is_higher = -scores.round(9)
    return np.searchsorted(np.sort(worse_is_higher), worse_is_higher) + 1

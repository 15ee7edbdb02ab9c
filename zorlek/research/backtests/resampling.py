"""How much of a result is luck, from resampling its days as the boards' luck range does."""

from collections.abc import Sequence

import numpy as np

from ratings.scoring import bootstrap
from ratings.scoring.composite import daily_returns
from zorlek.research.backtests.figures import Comparison, Figures

MIN_DAYS = 2 * bootstrap.BLOCK_DAYS
CONVINCING = 0.9


def _share_ahead(returns: Sequence[float], rival: Sequence[float]) -> float | None:
    """In what share of resampled seasons the first scores higher. None with too few days."""
    if len(returns) < MIN_DAYS or len(returns) != len(rival):
        return None
    days = bootstrap.resample_days(len(returns))
    lead = bootstrap.totals(np.array(returns)[days]) - bootstrap.totals(np.array(rival)[days])
    return float((lead > 1e-9).mean())


def compare(first: Figures, second: Figures, cash: float) -> Comparison:
    """Two backtests of one tape: the first's lead in score, and how often it keeps its sign."""
    if first.score is None or second.score is None:
        return Comparison(None, None, "A disqualified run has no score to compare.")
    difference = round(first.score - second.score, 9)
    ahead, behind = (first, second) if difference > 0 else (second, first)
    share = _share_ahead(*(daily_returns(cash, run.closes) for run in (ahead, behind)))
    verdict = f"{ahead.bot} leads by {abs(difference):.2f} points"
    if not difference:
        share, verdict = None, "The two have the same score."
    elif share is None:
        verdict += f". It takes {MIN_DAYS} days of closes from both to tell that from luck."
    else:
        verdict += (
            f", and stays ahead in {share:.0%} of {bootstrap.SEASONS} resamplings of the days. "
        )
        verdict += "That is a steady lead." if share >= CONVINCING else "That may well be luck."
    return Comparison(difference, share, verdict)

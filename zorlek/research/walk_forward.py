"""Walking forward: choose parameters on the past, and score them on the part that follows."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from arena.tape.block import TapeSource
from arena.tape.coverage import coverage
from ratings.scoring import luck
from ratings.scoring.composite import daily_returns, score
from seasons.rules import DAY
from zorlek.lib.errors import InputError
from zorlek.research.resampling import CONVINCING, FEWEST_DAYS, share_ahead
from zorlek.research.runs import Document

MAX_FOLDS = 20
IDLE = score(1, [1]).total


class Fold(NamedTuple):
    """It chooses on all the tape before `start`, and is scored from there up to `stop`."""

    start: int
    stop: int


def folds_of(tape: TapeSource, count: int) -> list[Fold]:
    """Cut at midnights into `count` + 1 parts, with equal numbers of days that have prices."""
    if not 1 <= count <= MAX_FOLDS:
        raise InputError(f"A walk forward has from 1 to {MAX_FOLDS} folds.")
    outages = coverage(tape).outages
    days = [
        midnight
        for midnight in range(tape.first_ts // DAY * DAY, tape.last_ts + 1, DAY)
        if not any(
            first <= max(midnight, tape.first_ts) and min(midnight + DAY - 1, tape.last_ts) <= last
            for first, last in outages
        )
    ]
    if len(days) <= count:
        raise InputError(
            f"{count} folds need {count + 1} days with prices, and this tape has {len(days)}."
        )
    starts = [days[len(days) * number // (count + 1)] for number in range(1, count + 1)]
    return [Fold(*span) for span in pairwise([*starts, tape.last_ts + 1])]


def summarise(
    folds: Sequence[Fold],
    chosen: Sequence[Document | None],
    scored: Sequence[Document | None],
    best: Document | None,
    cash: float,
) -> Document:
    """For each fold, the best run on its past, and the run with those parameters on its own days.

    `best` is the best run on the whole tape. None stands where every run was disqualified.
    """
    listed = [
        {
            "from": fold.start,
            "to": fold.stop,
            "params": past and past["params"],
            "in_sample": past and past["score"],
            "out_of_sample": run["score"] if run and run["status"] == "ok" else None,
            "equity": run and run["equity"],
            "problems": run["problems"] if run else ["No combination ran well on its past."],
        }
        for fold, past, run in zip(folds, chosen, scored, strict=True)
    ]
    document = {"folds": listed, "in_sample": best and best["score"], "idle": IDLE}
    sound = [run for run in scored if run and run["status"] == "ok"]
    if len(sound) < len(folds):
        verdict = "A fold has no result, so nothing can be said of the score out of sample."
        unknown = dict.fromkeys(("out_of_sample", "beats_idle", "looks_like_luck"))
        return document | unknown | {"verdict": verdict}
    returns = [each for run in sound for each in daily_returns(cash, run["closes"])]
    closes = list(accumulate(returns, lambda equity, gain: equity * (1 + gain), initial=cash))
    held_out, share = score(cash, closes[1:]).total, share_ahead(returns, [0.0] * len(returns))
    lucky, verdict = _verdict(best["score"] if best else IDLE, held_out, share)
    found = {"out_of_sample": held_out, "beats_idle": share, "looks_like_luck": lucky}
    return document | found | {"verdict": verdict}


def _verdict(in_sample: float, held_out: float, share: float | None) -> tuple[bool, str]:
    if max(in_sample, held_out) <= IDLE:
        return False, "No combination beats doing nothing, even in sample."
    if held_out <= IDLE:
        return True, (
            "The winner looks like luck: on days that they had not seen, the chosen parameters "
            "did no better than doing nothing."
        )
    if share is None:
        return True, (
            "The winner may be luck: it beat doing nothing out of sample, but it takes "
            f"{FEWEST_DAYS} such days to tell."
        )
    often = f"{share:.0%} of {luck.SEASONS} resamplings of the days"
    if share < CONVINCING:
        return True, (
            f"The winner looks like luck: out of sample it beats doing nothing in only {often}."
        )
    return False, (
        f"The choice held up: out of sample it beats doing nothing in {often}. Each further "
        "sweep of this tape makes that worth less."
    )

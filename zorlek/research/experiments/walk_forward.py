"""Walking forward: choose parameters on the past, and score them on the part that follows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from arena.engine.trading.event_ledger import t_statistic
from arena.tape.block import TapeSource
from arena.tape.coverage import coverage
from ratings.scoring.composite import daily_returns, score
from ratings.scoring.luck import UNLIKELY, Luck
from seasons.rules import DAY, HOUR, MINUTE
from zorlek.lib.errors import InputError
from zorlek.research.backtests.runs import Document, pnl_by_event

MAX_FOLDS = 20
IDLE = score(1, [1]).total


class Fold(NamedTuple):
    """It chooses on all the tape before `start`, and is scored from there up to `stop`."""

    start: int
    stop: int


def folds_of(tape: TapeSource, count: int) -> list[Fold]:
    """Cut into `count` + 1 parts, with equal numbers of days that have prices.

    A tape too short for that is cut at whole hours, or else at whole minutes.
    """
    if not 1 <= count <= MAX_FOLDS:
        raise InputError(f"A walk forward has from 1 to {MAX_FOLDS} folds.")
    outages = coverage(tape).outages
    for unit in (DAY, HOUR, MINUTE):
        periods = [
            start
            for start in range(tape.first_ts // unit * unit, tape.last_ts + 1, unit)
            if not any(
                first <= max(start, tape.first_ts) and min(start + unit - 1, tape.last_ts) <= last
                for first, last in outages
            )
        ]
        is_long = tape.last_ts - tape.first_ts >= (count + 1) * unit - tape.step
        if len(periods) > count and is_long and unit >= tape.step:
            starts = [periods[len(periods) * n // (count + 1)] for n in range(1, count + 1)]
            return [Fold(*span) for span in pairwise([*starts, tape.last_ts + 1])]
    raise InputError(f"This tape has too few prices for {count} folds.")


def summarise(
    tape: TapeSource,
    folds: Sequence[Fold],
    chosen: Sequence[Document | None],
    scored: Sequence[Document | None],
    best: Document | None,
    cash: float,
    has_hindsight: bool,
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
            "fills": run and run["fills"],
            "problems": run["problems"] if run else ["No combination ran well on its past."],
        }
        for fold, past, run in zip(folds, chosen, scored, strict=True)
    ]
    document = {"folds": listed, "in_sample": best and best["score"], "idle": IDLE}
    sound = [run for run in scored if run and run["status"] == "ok"]
    if len(sound) < len(folds):
        verdict = "A fold has no result, so nothing can be said of the score out of sample."
        unknown = dict.fromkeys(("out_of_sample", "luck", "looks_like_luck"))
        return document | unknown | {"verdict": verdict}
    luck = _luck_together(tape, sound)
    return document | {
        "out_of_sample": _score_together(folds, sound, cash),
        "luck": luck.to_json(),
        "looks_like_luck": has_hindsight or luck.verdict != UNLIKELY,
        "verdict": _verdict(luck, sum(run["equity"] - cash for run in sound), has_hindsight),
    }


def _score_together(folds: Sequence[Fold], runs: Sequence[Document], cash: float) -> float:
    """The folds' daily returns, one after another. Short folds can share a day."""
    growth: dict[int, float] = defaultdict(lambda: 1.0)
    for fold, run in zip(folds, runs, strict=True):
        for day, gain in enumerate(daily_returns(cash, run["closes"]), fold.start // DAY):
            growth[day] *= 1 + gain
    return score(cash, list(accumulate(growth.values(), mul, initial=cash))[1:]).total


def _luck_together(tape: TapeSource, runs: Sequence[Document]) -> Luck:
    """An event that was traded in several folds is still one event."""
    events = pnl_by_event(runs, tape)
    t = t_statistic(
        sum(events.values()),
        sum(pnl * pnl for pnl in events.values()),
        sum(run["luck"]["variance"] for run in runs),
        max(run["luck"]["largest_variance"] for run in runs),
    )
    return Luck(t, len(events))


def _verdict(luck: Luck, pnl: float, has_hindsight: bool) -> str:
    if not luck.events:
        return "The chosen parameters made no trade out of sample, so there is nothing to judge."
    result = f"Out of sample it {'made' if pnl >= 0 else 'lost'} {abs(pnl):,.2f}."
    if has_hindsight:
        return (
            f"{result} That proves nothing if the data that the bot carries about these markets "
            "came from those days. Build such data with fit=, which is given only the past."
        )
    if luck.verdict == UNLIKELY:
        return f"{result} {luck.sentence} Each further sweep of this tape makes that worth less."
    return f"{result} {luck.sentence}"

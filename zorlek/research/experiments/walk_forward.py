"""Walking forward: choose parameters on the past, and score them on the part that follows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import mul
from typing import Any, NamedTuple

from arena.engine.trading.event_ledger import t_statistic
from arena.tape.block import TapeSource
from arena.tape.coverage import coverage
from ratings.scoring.composite import daily_returns, score
from ratings.scoring.luck import UNLIKELY, Luck
from seasons.rules import DAY, HOUR, MINUTE
from zorlek.lib.errors import InputError
from zorlek.research.backtests.figures import Figures
from zorlek.research.backtests.runs import pnl_by_event
from zorlek.research.bots.params import Params

MAX_FOLDS = 20
IDLE_SCORE = score(1, [1]).total


class Fold(NamedTuple):
    """Parameters are chosen on the tape before `start`, and scored from there up to `stop`."""

    start: int
    stop: int


@dataclass(frozen=True)
class FoldResult:
    fold: Fold
    params: Params | None
    in_sample: float | None
    run: Figures | None  # on the fold's own days

    @property
    def out_of_sample(self) -> float | None:
        return self.run.score if self.run else None

    def to_json(self) -> dict[str, Any]:
        run = self.run.to_json() if self.run else {}
        return {
            "from": self.fold.start,
            "to": self.fold.stop,
            "params": self.params,
            "in_sample": self.in_sample,
            "out_of_sample": self.out_of_sample,
            "equity": run.get("equity"),
            "fills": run.get("fills"),
            "problems": run.get("problems", ["No combination ran well on its past."]),
        }


@dataclass(frozen=True, kw_only=True)
class WalkForward:
    folds: list[FoldResult]
    in_sample: float | None
    idle: float = IDLE_SCORE
    out_of_sample: float | None = None
    luck: Luck | None = None
    looks_like_luck: bool | None = None
    verdict: str

    def to_json(self) -> dict[str, Any]:
        folds = [fold.to_json() for fold in self.folds]
        return vars(self) | {"folds": folds, "luck": self.luck and self.luck.to_json()}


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
    folds: list[FoldResult],
    in_sample: float | None,
    cash: float,
    has_hindsight: bool,
) -> WalkForward:
    """`in_sample` is the best score on the whole tape."""
    runs = [each.run for each in folds if each.run and each.run.ok]
    if len(runs) < len(folds):
        verdict = "A fold has no result, so nothing can be said of the score out of sample."
        return WalkForward(folds=folds, in_sample=in_sample, verdict=verdict)
    luck = _luck_together(tape, runs)
    return WalkForward(
        folds=folds,
        in_sample=in_sample,
        out_of_sample=_score_together([each.fold for each in folds], runs, cash),
        luck=luck,
        looks_like_luck=has_hindsight or luck.verdict != UNLIKELY,
        verdict=_verdict(luck, sum(run.equity - cash for run in runs), has_hindsight),
    )


def _score_together(folds: Sequence[Fold], runs: Sequence[Figures], cash: float) -> float:
    """The folds' daily returns, one after another. Short folds can share a day."""
    growth: dict[int, float] = defaultdict(lambda: 1.0)
    for fold, run in zip(folds, runs, strict=True):
        for day, gain in enumerate(daily_returns(cash, run.closes), fold.start // DAY):
            growth[day] *= 1 + gain
    return score(cash, list(accumulate(growth.values(), mul, initial=cash))[1:]).total


def _luck_together(tape: TapeSource, runs: Sequence[Figures]) -> Luck:
    """An event that was traded in several folds is still one event."""
    events = pnl_by_event(runs, tape)
    t = t_statistic(
        sum(events.values()),
        sum(pnl * pnl for pnl in events.values()),
        sum(run.luck.variance for run in runs if run.luck),
        max(run.luck.largest_variance for run in runs if run.luck),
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

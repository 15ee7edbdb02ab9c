"""A sweep: one backtest for each combination of parameters, and perhaps a walk forward."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import pyarrow as pa

from seasons.rules import Rules
from zorlek.lib.errors import InputError
from zorlek.research.backtests.adjusted import OrderActivity
from zorlek.research.backtests.conditions import Conditions, Setup
from zorlek.research.backtests.figures import Figures
from zorlek.research.backtests.tapes import table_of
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.bots.params import Params, format_params
from zorlek.research.experiments.grid import (
    MAX_COMBINATIONS,
    Grid,
    combinations,
    read_grid,
    size_of,
)
from zorlek.research.experiments.walk_forward import (
    Fold,
    FoldResult,
    WalkForward,
    folds_of,
    summarise,
)
from zorlek.research.experiments.workers import Job, Workers

Fit = Callable[[pa.Table], Mapping[str, object]]

MAX_WARM_UP_CUTS = 4  # how often a fold's warm-up may be shortened


@dataclass(frozen=True)
class SweepRun:
    figures: Figures
    changed_rules: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters and rules that the sweep set for this run."""
        return self.figures.params | self.changed_rules

    def to_json(self) -> dict[str, Any]:
        return self.figures.to_json() | {"changed_rules": self.changed_rules}


@dataclass(frozen=True)
class SweepResult:
    status: str
    bot: str
    entry: str
    warnings: list[str]
    grid: Grid
    rule_grid: Grid
    grid_size: int
    combinations: int
    interrupted: bool
    runs: list[SweepRun]  # the best first
    walk_forward: WalkForward | None
    setup: Setup

    @property
    def main_run(self) -> Figures | None:
        return self.runs[0].figures if self.runs else None

    def to_json(self) -> dict[str, Any]:
        document = vars(self) | self.setup.to_json()
        del document["setup"]
        walk = self.walk_forward and self.walk_forward.to_json()
        return document | {"runs": [run.to_json() for run in self.runs], "walk_forward": walk}


def run_sweep(
    entrant: Entrant,
    conditions: Conditions,
    values: Mapping[str, object],
    rule_grid: Grid,
    folds: int | None,
    samples: int | None,
    jobs: int | None,
    fit: Fit | None = None,
) -> SweepResult:
    """`rule_grid` has the rules with several values. Ctrl-C ends it with the runs that are done."""
    name = entrant.package.entry.name
    if not (values or rule_grid or fit):
        raise InputError(f"Name a parameter and its values. {name} has {', '.join(entrant.types)}.")
    if folds is not None and rule_grid:
        raise InputError("A bot cannot choose its rules, so walk forward with one value of each.")
    if fit and folds is None:
        raise InputError("fit needs folds, or the model would be scored on what it was fitted to.")
    grid = read_grid(entrant.types, values, name)
    variants = [dict(zip(rule_grid, each, strict=True)) for each in product(*rule_grid.values())]
    chosen = combinations(grid, samples, conditions.seed)
    if len(chosen) * len(variants) > MAX_COMBINATIONS:
        raise InputError(f"With its rules, the sweep has over {MAX_COMBINATIONS:,} combinations.")
    plan = [Job(params, rules=rules) for params in chosen for rules in variants]
    spans = [] if folds is None else folds_of(conditions.tape, folds)
    hindsight = hindsight_warnings(entrant, conditions.tape)
    finished: dict[int, SweepRun] = {}
    setup, walked, interrupted = conditions.setup, None, False

    def jobs_before(stop: int | None) -> list[Job]:
        fitted = _fitted(entrant, fit, conditions.between(None, stop), grid) if fit else {}
        return [replace(job, params=job.params | fitted, stop=stop) for job in plan]

    try:
        with Workers(entrant, conditions, jobs) as workers:
            for place, (figures, _) in workers.run(jobs_before(None)):
                # The best of many is likelier to be luck than a single run.
                luck = figures.luck and replace(figures.luck, tries=len(plan))
                finished[place] = SweepRun(replace(figures, luck=luck), dict(plan[place].rules))
            if spans:
                results = _walk(workers, spans, [jobs_before(fold.start) for fold in spans])
                in_sample = min((run.figures for run in finished.values()), key=_rank).score
                walked = summarise(conditions.tape, results, in_sample, setup.cash, bool(hindsight))
    except KeyboardInterrupt:
        interrupted = True
    runs = sorted((finished[place] for place in sorted(finished)), key=lambda r: _rank(r.figures))
    best = next((run.figures for run in runs if run.figures.ok), None)
    swept = "".join(f"; {name} is swept" for name in rule_grid)
    return SweepResult(
        status="ok" if best or interrupted else "disqualified",
        bot=entrant.name,
        entry=entrant.entry,
        warnings=[
            *entrant.warnings,
            *entrant.derived_warnings(grid),
            *hindsight,
            *_without_effect(grid, runs),
            *_unranked(best, conditions.rules),
            *([_FITTED_IN_SAMPLE] if fit else []),
        ],
        grid=grid,
        rule_grid=rule_grid,
        grid_size=size_of(grid) * len(variants),
        combinations=len(plan),
        interrupted=interrupted,
        runs=runs,
        walk_forward=walked,
        setup=replace(setup, preset=setup.preset + swept),
    )


_FITTED_IN_SAMPLE = (
    "The runs on the whole tape use a model that was fitted to it, which flatters them. Go by the "
    "walk forward."
)


def _fitted(entrant: Entrant, fit: Fit, past: Conditions, grid: Grid) -> Params:
    fitted = fit(table_of(past.tape))
    if not isinstance(fitted, Mapping):
        raise InputError(f"fit must return a dict of parameters, not {type(fitted).__name__}.")
    if both := fitted.keys() & grid.keys():
        raise InputError(f"{min(both)} comes from both the grid and fit. Leave it out of one.")
    return dict(entrant.with_params(fitted).package.params)


def _walk(workers: Workers, folds: Sequence[Fold], pasts: Sequence[list[Job]]) -> list[FoldResult]:
    """Find each fold's best run on its past, and run the same parameters on its own days."""
    done = iter(workers.all([replace(job, trades_from=0) for past in pasts for job in past]))
    winners, ahead = {}, {}
    for fold, past in zip(folds, pasts, strict=True):
        job, best = min(((job, next(done)) for job in past), key=lambda run: _rank(run[1].figures))
        if best.figures.ok:
            winners[fold], ahead[fold] = best, replace(job, stop=fold.stop, trades_from=fold.start)
    scored = dict(zip(ahead, workers.all([*ahead.values()]), strict=True))
    to_shorten = [f for f in ahead if _assumes_fills(scored[f].activity, winners[f].activity)]
    for _ in range(MAX_WARM_UP_CUTS):
        # Shorten each warm-up, so that the bot's first order should fall in the fold.
        later = {
            fold: replace(ahead[fold], start=fold.start - wait)
            for fold in to_shorten
            if (wait := scored[fold].activity.first_after) is not None
        }
        if later:
            scored |= zip(later, workers.all([*later.values()]), strict=True)
    results = {
        fold: FoldResult(fold, best.params, best.score, scored[fold].figures)
        for fold, (best, _) in winners.items()
    }
    return [results.get(fold, FoldResult(fold, None, None, None)) for fold in folds]


def _assumes_fills(warmed: OrderActivity, traded: OrderActivity) -> bool:
    """Whether the bot seems to assume that the orders of its warm-up, which are dropped, filled.

    One that reads its account orders again, and so more often than when it traded those days.
    Only the days before the fold may decide this, or the choice would be hindsight.
    """
    return 0 < warmed.calls <= traded.calls and not warmed.at_last_call


def _rank(run: Figures) -> tuple[float, ...]:
    """Sorts the best first, as on a board, and those that did not end well last."""
    return (0, *run.score_parts.order) if run.score_parts else (1,)


def _unranked(best: Figures | None, rules: Rules) -> list[str]:
    needed = rules.min_trading_days
    if best and (days := best.trading_days) < needed <= len(best.closes):
        return [f"The best has only {days} live trading days, and a rank needs {needed}."]
    return []


def _without_effect(grid: Grid, runs: list[SweepRun]) -> list[str]:
    """Names the parameters whose values all gave the same journal."""
    warnings = []
    for name in grid:
        journals: dict[str, list[str]] = {}
        for run in runs:
            if run.figures.ok:
                others = format_params(run.figures.params | {name: None})
                others += format_params(run.changed_rules)
                journals.setdefault(others, []).append(run.figures.journal_hash)
        compared = [hashes for hashes in journals.values() if len(hashes) > 1]
        if compared and all(len(set(hashes)) == 1 for hashes in compared):
            warnings.append(f"{name} made no difference to any order. Does the bot read it?")
    return warnings

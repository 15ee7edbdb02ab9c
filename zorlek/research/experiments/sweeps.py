"""A sweep: one backtest for each combination of parameters, and perhaps a walk forward."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import pyarrow as pa

from ratings.scoring.composite import Score
from ratings.scoring.luck import Luck
from seasons.rules import Rules
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.runs import Document
from zorlek.research.backtests.tapes import table_of
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.bots.params import Params, format_params
from zorlek.research.experiments import walk_forward
from zorlek.research.experiments.grid import (
    MAX_COMBINATIONS,
    Grid,
    combinations,
    read_grid,
    size_of,
)
from zorlek.research.experiments.workers import Job, Workers

Fit = Callable[[pa.Table], Mapping[str, object]]

LATER_STARTS = 4  # how often a fold's warm-up may be shortened


def run_sweep(
    entrant: Entrant,
    conditions: Conditions,
    values: Mapping[str, object],
    rule_grid: Grid,
    folds: int | None,
    samples: int | None,
    jobs: int | None,
    fit: Fit | None = None,
) -> Document:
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
    spans = [] if folds is None else walk_forward.folds_of(conditions.tape, folds)
    hindsight = hindsight_warnings(entrant, conditions.tape)
    finished: dict[int, Document] = {}
    walked, interrupted = None, False

    def jobs_before(stop: int | None) -> list[Job]:
        fitted = _fitted(entrant, fit, conditions.between(None, stop), grid) if fit else {}
        return [replace(job, params=job.params | fitted, stop=stop) for job in plan]

    try:
        with Workers(entrant, conditions, jobs) as workers:
            for place, run in workers.run(jobs_before(None)):
                finished[place] = _among(run, plan[place], len(plan))
            if spans:
                winners, scored = _walk(workers, spans, [jobs_before(f.start) for f in spans])
                best, cash = _best(finished.values()), float(conditions.rules.starting_cash)
                walked = walk_forward.summarise(
                    conditions.tape, spans, winners, scored, best, cash, bool(hindsight)
                )
    except KeyboardInterrupt:
        interrupted = True
    runs = _ranked(run for _, run in sorted(finished.items()))
    return {
        "status": "ok" if _best(runs) or interrupted else "disqualified",
        "bot": entrant.name,
        "entry": entrant.entry,
        "warnings": [
            *entrant.warnings,
            *entrant.not_following(grid),
            *hindsight,
            *_without_effect(grid, runs),
            *_unranked(runs, conditions.rules),
            *([_FITTED_IN_SAMPLE] if fit else []),
        ],
        "grid": grid,
        "rule_grid": rule_grid,
        "grid_size": size_of(grid) * len(variants),
        "combinations": len(plan),
        "interrupted": interrupted,
        "runs": runs,
        "walk_forward": walked,
        **conditions.document,
        "preset": conditions.rules.label + "".join(f"; {name} is swept" for name in rule_grid),
    }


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


def _walk(
    workers: Workers, folds: Sequence[walk_forward.Fold], pasts: Sequence[list[Job]]
) -> tuple[list[Document | None], list[Document | None]]:
    """Each fold's best run on its past, and the run of the same parameters on its own days."""
    done = iter(workers.all([replace(job, trades_from=0) for past in pasts for job in past]))
    winners, ahead = [], {}
    for place, (fold, past) in enumerate(zip(folds, pasts, strict=True)):
        runs = [next(done) for _ in past]
        winners.append(winner := _best(runs))
        if winner:
            job = past[runs.index(winner)]
            ahead[place] = replace(job, stop=fold.stop, trades_from=fold.start)
    scored = dict(zip(ahead, workers.all([*ahead.values()]), strict=True))
    misled = [place for place in ahead if _is_misled(scored[place], winners[place])]
    for _ in range(LATER_STARTS):
        # Each starts so late that its first order should fall in the fold.
        later = {
            place: replace(ahead[place], start=folds[place].start - ordering.first_after)
            for place in misled
            if (ordering := scored[place].get("ordering")) and ordering.calls
        }
        if later:
            scored |= zip(later, workers.all([*later.values()]), strict=True)
    return winners, [scored.get(place) for place in range(len(folds))]


def _is_misled(warmed: Document, traded: Document | None) -> bool:
    """Whether the bot seems to believe in the orders that its warm-up ignored.

    One that reads its account orders again, and so more often than when it traded those days.
    Only the days before the fold may decide this, or the choice would be hindsight.
    """
    if not (traded and (ordering := warmed.get("ordering"))):
        return False
    return 0 < ordering.calls <= traded["ordering"].calls and not ordering.at_last_call


def _among(run: Document, job: Job, tries: int) -> Document:
    """The best of many is likelier to be luck than a single run."""
    if luck := run["luck"]:
        run["luck"] = luck | Luck(luck["t"], luck["events"], tries).to_json()
    return run | {"changed_rules": dict(job.rules)}


def _ranked(runs: Iterable[Document]) -> list[Document]:
    """The best first, as on a board. Those that did not end well come last."""

    def order(run: Document) -> tuple[Any, ...]:
        return (0, *Score(**run["score_parts"]).order) if run["status"] == "ok" else (1,)

    return sorted(runs, key=order)


def _best(runs: Iterable[Document]) -> Document | None:
    return next((run for run in _ranked(runs) if run["status"] == "ok"), None)


def _unranked(runs: list[Document], rules: Rules) -> list[str]:
    best, needed = _best(runs), rules.min_trading_days
    if best and best["trading_days"] < needed <= len(best["closes"]):
        days = best["trading_days"]
        return [f"The best has only {days} live trading days, and a rank needs {needed}."]
    return []


def _without_effect(grid: Grid, runs: list[Document]) -> list[str]:
    """Names the parameters whose values all gave the same journal."""
    warnings = []
    for name in grid:
        journals: dict[str, list[str]] = {}
        for run in runs:
            if run["status"] == "ok":
                others = format_params(run["params"] | {name: None}) + format_params(
                    run["changed_rules"]
                )
                journals.setdefault(others, []).append(run["journal_hash"])
        compared = [hashes for hashes in journals.values() if len(hashes) > 1]
        if compared and all(len(set(hashes)) == 1 for hashes in compared):
            warnings.append(f"{name} made no difference to any order. Does the bot read it?")
    return warnings

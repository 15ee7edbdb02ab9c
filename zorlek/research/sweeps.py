"""A sweep: one backtest for each combination of parameters, and perhaps a walk forward."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from loky import cpu_count

from ratings.scoring.composite import Score
from seasons.rules import Rules
from zorlek.lib.errors import InputError
from zorlek.research import walk_forward
from zorlek.research.conditions import Conditions
from zorlek.research.entrants import Entrant
from zorlek.research.grid import Grid, combinations, read_grid, size_of
from zorlek.research.params import spell
from zorlek.research.progress import counting_runs
from zorlek.research.runs import Document
from zorlek.research.workers import Job, Workers


def run_sweep(
    entrant: Entrant,
    conditions: Conditions,
    values: Mapping[str, object],
    folds: int | None,
    samples: int | None,
    jobs: int | None,
) -> Document:
    """Ctrl-C ends it early, with the runs that are done."""
    if jobs is not None and jobs < 1:
        raise InputError("A sweep needs at least one job.")
    grid = read_grid(entrant.types, values, entrant.package.entry.name)
    chosen = combinations(grid, samples, conditions.seed)
    spans = [] if folds is None else walk_forward.folds_of(conditions.tape, folds)
    counter = counting_runs(len(chosen) * (1 + len(spans)) + len(spans))
    finished: dict[tuple[int, int], Document] = {}  # by stage and job
    walked, interrupted = None, False

    def stage(number: int, todo: Sequence[Job]) -> list[Document]:
        for place, run in workers.run(todo):
            finished[number, place] = run
            count_one()
        return [finished[number, place] for place in range(len(todo))]

    try:
        with counter as count_one, Workers(entrant, conditions, jobs or cpu_count()) as workers:
            whole = stage(0, [Job(params) for params in chosen])
            if spans:
                past = stage(1, [Job(each, stop=fold.start) for fold in spans for each in chosen])
                size = len(chosen)
                winners = [_best(past[at : at + size]) for at in range(0, len(past), size)]
                pairs = zip(winners, spans, strict=True)
                ahead = iter(stage(2, [Job(run["params"], *fold) for run, fold in pairs if run]))
                scored = [run and next(ahead) for run in winners]
                cash = float(conditions.rules.starting_cash)
                walked = walk_forward.summarise(spans, winners, scored, _best(whole), cash)
    except KeyboardInterrupt:
        interrupted = True
    runs = _ranked(run for (number, _), run in sorted(finished.items()) if number == 0)
    return {
        "status": "ok" if _best(runs) or interrupted else "disqualified",
        "bot": entrant.name,
        "entry": entrant.entry,
        "warnings": entrant.warnings
        + _without_effect(grid, runs)
        + _unranked(runs, conditions.rules),
        "grid": grid,
        "grid_size": size_of(grid),
        "combinations": len(chosen),
        "interrupted": interrupted,
        "runs": runs,
        "walk_forward": walked,
        **conditions.document,
    }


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
                others = spell(run["params"] | {name: None})
                journals.setdefault(others, []).append(run["journal_hash"])
        compared = [hashes for hashes in journals.values() if len(hashes) > 1]
        if compared and all(len(set(hashes)) == 1 for hashes in compared):
            warnings.append(
                f"{name} made no difference to any order. Does the bot read self.{name}, and "
                "does __init__ leave it alone?"
            )
    return warnings

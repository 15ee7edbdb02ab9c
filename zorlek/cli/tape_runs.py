"""What the commands that run a bot share: one result for each tape, and how they start and end."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NoReturn, TypeVar

import typer

from arena.tape.parts import parse_moment
from submissions.checks.problems import Rejected
from zorlek.cli.summaries import show_tapes, show_verdict
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions, conditions_of
from zorlek.research.backtests.figures import Figures
from zorlek.research.bots.entrants import Entrant, load
from zorlek.research.drawing import AnyResult
from zorlek.research.experiments.sweeps import SweepResult
from zorlek.research.progress import starting

INTERRUPTED = 130

ResultT = TypeVar("ResultT", bound=AnyResult)


def conditions_for(
    tapes: Sequence[Path] | None,
    start: str | None,
    stop: str | None,
    preset: str | None,
    rules: Mapping[str, object],
    season: str | None,
    seed: int | None,
) -> dict[str, Conditions]:
    """By the tape's name. All are opened first, so that a mistake in the last wastes no run."""
    names = list(map(str, tapes or ()))
    if len(set(names)) < len(names):
        raise InputError("A tape is named twice, which would count its result twice.")
    times = parse_moment(start, "--from"), parse_moment(stop, "--to")
    return {
        name: conditions_of(name or None, *times, preset, rules, season, seed)
        for name in names or [""]
    }


def fix_string_hashing() -> None:
    """Restart Python with PYTHONHASHSEED set, unless that would detach a debugger."""
    if "PYTHONHASHSEED" not in os.environ and sys.gettrace() is None:
        os.environ["PYTHONHASHSEED"] = "0"
        command = [sys.executable, "-P", "-m", "zorlek", *sys.argv[1:]]
        if os.name == "posix":
            os.execv(sys.executable, command)
        raise typer.Exit(subprocess.call(command))


def run_on_each(
    tapes: Mapping[str, Conditions],
    run: Callable[[Conditions, int], ResultT],
    show: Callable[[ResultT], None],
    as_json: bool,
) -> NoReturn:
    """`run` is given the tape's place among them."""
    results: dict[str, AnyResult] = {}
    for place, (name, conditions) in enumerate(tapes.items()):
        results[name] = result = run(conditions, place)
        if not as_json:
            show(result)
        if interrupted := isinstance(result, SweepResult) and result.interrupted:
            break
    status = next((each.status for each in results.values() if each.status != "ok"), "ok")
    if as_json and len(tapes) > 1:
        listed = [{"tape_name": name} | each.to_json() for name, each in results.items()]
        print(json.dumps({"status": status, "tapes": listed, "scores": _score_range(results)}))
    elif as_json:
        print(json.dumps(result.to_json()))
    elif len(tapes) > 1:
        show_tapes(results, _score_range(results))
    raise typer.Exit(INTERRUPTED if interrupted else status != "ok")


def load_bot(bot: Path, in_process: bool, as_json: bool, **more: object) -> Entrant:
    """A bot that fails the package checks ends the command. `more` is added to that JSON."""
    try:
        with starting(in_process):
            return load(bot, in_process)
    except Rejected as refusal:
        figures = Figures.rejected(refusal)
    if as_json:
        print(json.dumps(figures.to_json() | more))
    else:
        show_verdict(figures, with_entry=True)
    raise typer.Exit(1)


def _score_range(results: Mapping[str, AnyResult]) -> dict[str, float] | None:
    """A sweep counts by its best run, and a stress test by its plain one."""
    runs = (result.main_run for result in results.values())
    scores = [run.score for run in runs if run and run.score is not None]
    if not scores:
        return None
    return {"lowest": min(scores), "median": median(scores), "highest": max(scores)}

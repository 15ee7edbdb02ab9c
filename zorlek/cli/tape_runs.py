"""What the commands that run a bot share: one result for each tape, and how they start and end."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NoReturn

import typer

from arena.tape.parts import parse_moment
from submissions.checks.problems import Rejected
from zorlek.cli.summaries import show_backtest, show_tapes
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions, conditions_of
from zorlek.research.backtests.runs import Document, refusal_document

INTERRUPTED = 130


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
    run: Callable[[Conditions, int], Document],
    show: Callable[[Document], None],
    as_json: bool,
) -> NoReturn:
    """`run` is given the tape's place among them."""
    results = []
    for place, (name, conditions) in enumerate(tapes.items()):
        results.append(({"tape_name": name} if len(tapes) > 1 else {}) | run(conditions, place))
        if not as_json:
            show(results[-1])
        if results[-1].get("interrupted"):
            break
    document = _together(results) if len(tapes) > 1 else results[0]
    if as_json:
        print(json.dumps(document))
    elif len(tapes) > 1:
        show_tapes(document)
    raise typer.Exit(INTERRUPTED if results[-1].get("interrupted") else document["status"] != "ok")


def end_rejected(refusal: Rejected, as_json: bool, **more: object) -> NoReturn:
    document = refusal_document(refusal) | more
    if as_json:
        print(json.dumps(document))
    else:
        show_backtest(document)
    raise typer.Exit(1)


def _together(results: list[Document]) -> Document:
    """A sweep counts by its best run, and a stress test by its plain one."""
    leading = (each["runs"][0] if each.get("runs") else each for each in results)
    scores = [run["score"] for run in leading if run.get("score") is not None]
    return {
        "status": next((each["status"] for each in results if each["status"] != "ok"), "ok"),
        "tapes": results,
        "scores": {"lowest": min(scores), "median": median(scores), "highest": max(scores)}
        if scores
        else None,
    }

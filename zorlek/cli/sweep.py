import json
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from arena.tape.parts import parse_moment
from submissions.checks.problems import Rejected
from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, output, settings
from zorlek.cli.summaries import show_backtest, show_sweep
from zorlek.lib.errors import InputError
from zorlek.research import entrants
from zorlek.research.conditions import conditions_of
from zorlek.research.grid import MAX_COMBINATIONS
from zorlek.research.progress import starting
from zorlek.research.runs import Document, refusal_document
from zorlek.research.sweeps import run_sweep

app = typer.Typer()

INTERRUPTED = 130


@app.command()
def sweep(
    bot: Bot,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B,C",
            help="A class attribute and its values, or FIRST:LAST:STEP. Repeatable.",
        ),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(metavar="K", help="Walk forward: choose on the past, score on the next part."),
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"Draw N combinations. Needed past {MAX_COMBINATIONS:,} of them."
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Runs at once. Default: one for each core.")
    ] = None,
    tape: options.Tape = None,
    start: options.Start = None,
    stop: options.Stop = None,
    as_json: AsJson = False,
    report: Annotated[Path | None, output("F.html", "Write the table and a heat map.")] = None,
    seed: options.Seed = None,
    preset: options.Preset = None,
    season: options.Season = None,
    rule: options.Rule = None,
    in_process: options.InProcess = False,
) -> None:
    """Backtest every combination of a bot's parameters. Ctrl-C keeps what is done."""
    check_outputs([report], [bot, tape])
    values = settings("--param", "window=20,40,80", param)
    if len(values) < len(param or ()):
        raise InputError("Name each parameter once, with all its values: window=20,40,80.")
    times = parse_moment(start, "--from"), parse_moment(stop, "--to")
    rules = settings("--rule", "taker_fee=0.01", rule)
    conditions = conditions_of(tape, *times, preset, rules, season, seed)
    document: Document
    try:
        with starting(in_process):
            entrant = entrants.load(bot, in_process)
    except Rejected as refusal:
        document = refusal_document(refusal) | {"runs": []}
    else:
        document = run_sweep(entrant, conditions, values, folds, samples, jobs)
        if report:
            import_module("zorlek.site.runs.report").write_sweep_report(report, document)
    if as_json:
        print(json.dumps(document))
    elif "grid" in document:
        show_sweep(document)
    else:
        show_backtest(document)
    raise typer.Exit(INTERRUPTED if document.get("interrupted") else document["status"] != "ok")

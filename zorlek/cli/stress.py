from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from submissions.checks.problems import Rejected
from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, one_for_each, output, settings
from zorlek.cli.summaries import show_stress
from zorlek.cli.tape_runs import conditions_for, end_rejected, run_on_each
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.runs import Document
from zorlek.research.bots import entrants
from zorlek.research.experiments.stress import run_stress
from zorlek.research.progress import starting

app = typer.Typer()


@app.command()
def stress(
    bot: Bot,
    tape: options.Tapes = None,
    start: options.Start = None,
    stop: options.Stop = None,
    param: options.Param = None,
    jobs: options.Jobs = None,
    as_json: AsJson = False,
    report: Annotated[Path | None, output("F.html", "Write the table as a page.")] = None,
    seed: options.Seed = None,
    preset: options.Preset = None,
    season: options.Season = None,
    rule: options.Rule = None,
    in_process: options.InProcess = False,
) -> None:
    """Backtest a bot under harder conditions, and say what its profit depends on."""
    reports = one_for_each(report, tape)
    check_outputs(reports, [bot, *(tape or ())])
    params = settings("--param", "window=40", param)
    rules = settings("--rule", "taker_fee=0.01", rule)
    tapes = conditions_for(tape, start, stop, preset, rules, season, seed)
    try:
        with starting(in_process):
            entrant = entrants.load(bot, in_process).with_params(params)
    except Rejected as refusal:
        end_rejected(refusal, as_json, runs=[])

    def run(conditions: Conditions, place: int) -> Document:
        document = run_stress(entrant, conditions, jobs)
        if reports[place]:
            import_module("zorlek.reports.writer").write_stress_report(reports[place], document)
        return document

    run_on_each(tapes, run, show_stress, as_json)

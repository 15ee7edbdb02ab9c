from pathlib import Path
from typing import Annotated

import typer

from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, output, parse_pairs, path_per_tape
from zorlek.cli.summaries import show_sweep
from zorlek.cli.tape_runs import conditions_for, load_bot, run_on_each
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.experiments.grid import MAX_COMBINATIONS, split_rules
from zorlek.research.experiments.sweeps import SweepResult, run_sweep

app = typer.Typer()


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
    jobs: options.Jobs = None,
    tape: options.Tapes = None,
    start: options.Start = None,
    stop: options.Stop = None,
    as_json: AsJson = False,
    report: Annotated[Path | None, output("F.html", "Write the table and a heat map.")] = None,
    seed: options.Seed = None,
    preset: options.Preset = None,
    season: options.Season = None,
    rule: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,C", help="A rule and its value or values. Repeatable."),
    ] = None,
    in_process: options.InProcess = False,
) -> None:
    """Backtest every combination of a bot's parameters. Ctrl-C keeps what is done."""
    reports = path_per_tape(report, tape)
    check_outputs(reports, [bot, *(tape or ())])
    values = parse_pairs("--param", "window=20,40,80", param)
    rules, rule_grid = split_rules(parse_pairs("--rule", "taker_fee=0,0.02", rule))
    tapes = conditions_for(tape, start, stop, preset, rules, season, seed)
    entrant = load_bot(bot, in_process, as_json, runs=[])

    def run(conditions: Conditions, place: int) -> SweepResult:
        result = run_sweep(entrant, conditions, values, rule_grid, folds, samples, jobs)
        if path := reports[place]:
            from zorlek.reports.writer import write_sweep_report  # noqa: PLC0415

            write_sweep_report(path, result)
        return result

    run_on_each(tapes, run, show_sweep, as_json)

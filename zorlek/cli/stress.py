from pathlib import Path
from typing import Annotated

import typer

from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, output, parse_pairs, path_per_tape
from zorlek.cli.summaries import show_stress
from zorlek.cli.tape_runs import conditions_for, load_bot, run_on_each
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.experiments.stress import StressResult, run_stress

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
    reports = path_per_tape(report, tape)
    check_outputs(reports, [bot, *(tape or ())])
    params = parse_pairs("--param", "window=40", param)
    rules = parse_pairs("--rule", "taker_fee=0.01", rule)
    tapes = conditions_for(tape, start, stop, preset, rules, season, seed)
    entrant = load_bot(bot, in_process, as_json, runs=[]).with_params(params)

    def run(conditions: Conditions, place: int) -> StressResult:
        result = run_stress(entrant, conditions, jobs)
        if path := reports[place]:
            from zorlek.reports.writer import write_stress_report  # noqa: PLC0415

            write_stress_report(path, result)
        return result

    run_on_each(tapes, run, show_stress, as_json)

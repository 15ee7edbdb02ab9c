import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Annotated

import typer

from arena.bundle.manifest import RunManifest
from arena.bundle.writer import write_bundle
from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, output, parse_pairs, path_per_tape
from zorlek.cli.summaries import show_backtest
from zorlek.cli.tape_runs import conditions_for, fix_string_hashing, load_bot, run_on_each
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.figures import BacktestResult
from zorlek.research.backtests.fills import fills_csv, rows_of
from zorlek.research.backtests.resampling import compare
from zorlek.research.backtests.runs import FinishedRun, run_backtest
from zorlek.research.bots.entrants import Entrant, load_rivals
from zorlek.research.progress import starting, tape_progress

app = typer.Typer()


@app.command()
def backtest(
    bot: Bot,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    tape: options.Tapes = None,
    start: options.Start = None,
    stop: options.Stop = None,
    param: options.Param = None,
    versus: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="A bot, or a starter by name, to compare with."),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="OTHER...", help="Bots, or starters by name, to meet at the desk."),
    ] = None,
    as_json: AsJson = False,
    fills: Annotated[Path | None, output("F.csv", "Write every fill.")] = None,
    log: Annotated[Path | None, output("F", "Write what the bot printed, and when.")] = None,
    report: Annotated[Path | None, output("F.html", "Write the charts as one page.")] = None,
    bundle: Annotated[Path | None, output("F.zip", "Write a bundle for `verify`.")] = None,
    seed: options.Seed = None,
    preset: options.Preset = None,
    season: options.Season = None,
    rule: options.Rule = None,
    in_process: options.InProcess = False,
) -> None:
    """Run a bot on a tape, on the engine that seasons use."""
    if more and not against:
        raise InputError(f"Unexpected argument {more[0]!r}. Name a tape with --tape.")
    if in_process:
        fix_string_hashing()
    paths = [path_per_tape(path, tape) for path in (fills, log, report, bundle)]
    others = [*(against or ()), *(more or ()), *filter(None, [versus])]
    check_outputs(chain(*paths), [bot, *(tape or ()), *map(Path, others)])
    params = parse_pairs("--param", "window=40", param)
    rules = parse_pairs("--rule", "taker_fee=0.01", rule)
    tapes = conditions_for(tape, start, stop, preset, rules, season, seed)
    own = load_bot(bot, in_process, as_json).with_params(params)
    with starting(in_process):
        rivals = load_rivals(own, others, in_process)
    if own.lock is None:  # there may have turned out to be no sandbox
        fix_string_hashing()
    compared = rivals.pop() if versus else None
    logs = []

    def run(conditions: Conditions, place: int) -> BacktestResult:
        outputs = [each[place] for each in paths]
        result, printed = _run(own, rivals, compared, conditions, outputs)
        logs.append(printed)
        return result

    run_on_each(tapes, run, lambda result: show_backtest(result, logs.pop()), as_json)


def _run(
    own: Entrant,
    rivals: list[Entrant],
    compared: Entrant | None,
    conditions: Conditions,
    outputs: list[Path | None],
) -> tuple[BacktestResult, str]:
    """Gives the result and what the bot printed, and writes the files."""
    fills, log, report, bundle = outputs
    source = conditions.tape
    with tempfile.TemporaryFile() as journal, tempfile.TemporaryFile() as desk_log:
        with tape_progress("Running", source, hidden=own.debugged) as show:
            run = run_backtest(
                [own, *rivals],
                conditions,
                journal=journal if report or bundle else None,
                desk_log=desk_log if bundle else None,
                on_progress=show,
            )
            result = run.result()
            if compared:
                other = run_backtest([compared, *rivals], conditions, on_progress=show).result()
                comparison = compare(result.figures, other.figures, result.setup.cash)
                result = replace(result, versus=(other, comparison))
        if log:
            log.write_text(run.log, encoding="utf-8")
        if fills:
            with fills.open("w", encoding="utf-8", newline="") as file:
                file.writelines(fills_csv(rows_of(run.fills), run.fills.column_names))
        if report:
            # Imported here because Django's templates take a quarter of a second to import.
            from zorlek.reports.writer import write_report  # noqa: PLC0415

            write_report(report, run, result, _read_back(journal))
        if bundle:
            claim = _manifest(run, result.figures.score)
            desk = _read_back(desk_log) if rivals else None
            write_bundle(bundle, source, _read_back(journal), claim, desk)
    return result, run.log


def _manifest(run: FinishedRun, score: float | None) -> RunManifest:
    rules, seed, package = run.conditions.rules, run.conditions.seed, run.own.package
    claim = RunManifest.of(rules, seed, run.summary, score, package.sha256, run.own.lock or "")
    return replace(claim, params=dict(package.params), entry_class=str(package.entry))


def _read_back(journal: IO[bytes]) -> Iterator[bytes]:
    journal.seek(0)
    return map(b"".join, iter(lambda: journal.readlines(1 << 20), []))

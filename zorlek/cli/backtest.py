import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Annotated, NamedTuple

import typer

from arena.bundle.manifest import RunManifest
from arena.bundle.writer import write_bundle
from submissions.checks.problems import Rejected
from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, one_for_each, output, settings
from zorlek.cli.summaries import show_backtest
from zorlek.cli.tape_runs import conditions_for, end_rejected, fix_string_hashing, run_on_each
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.fills import fills_csv, rows_of
from zorlek.research.backtests.resampling import compare
from zorlek.research.backtests.runs import Document, FinishedRun, run_backtest
from zorlek.research.bots import entrants
from zorlek.research.bots.entrants import Entrant
from zorlek.research.progress import progress_bar, starting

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
    paths = [one_for_each(path, tape) for path in (fills, log, report, bundle)]
    check_outputs(chain(*paths), [bot, *(tape or ()), Path(versus) if versus else None])
    params = settings("--param", "window=40", param)
    rules = settings("--rule", "taker_fee=0.01", rule)
    tapes = conditions_for(tape, start, stop, preset, rules, season, seed)
    others = [*(against or ()), *(more or ()), *filter(None, [versus])]
    try:
        with starting(in_process):
            own = entrants.load(bot, in_process).with_params(params)
            rivals = entrants.load_rivals(own, others, in_process)
    except Rejected as refusal:
        end_rejected(refusal, as_json)
    if own.lock is None:  # there may have turned out to be no sandbox
        fix_string_hashing()
    compared = rivals.pop() if versus else None
    logs = []

    def run(conditions: Conditions, place: int) -> Document:
        outputs = Outputs(*(each[place] for each in paths))
        document, printed = _run(own, rivals, compared, conditions, outputs)
        logs.append(printed)
        return document

    run_on_each(tapes, run, lambda document: show_backtest(document, logs.pop()), as_json)


class Outputs(NamedTuple):
    fills: Path | None
    log: Path | None
    report: Path | None
    bundle: Path | None


def _run(
    own: Entrant,
    rivals: list[Entrant],
    compared: Entrant | None,
    conditions: Conditions,
    outputs: Outputs,
) -> tuple[Document, str]:
    """Gives the result and what the bot printed, and writes the files."""
    fills, log, report, bundle = outputs
    source = conditions.tape
    with tempfile.TemporaryFile() as journal, tempfile.TemporaryFile() as desk_log:
        with progress_bar(hidden=own.debugged) as bar:
            task = bar.add_task("Running", total=source.last_ts - source.first_ts)

            def show(ts: int) -> None:
                bar.update(task, completed=ts - source.first_ts)

            run = run_backtest(
                [own, *rivals],
                conditions,
                journal=journal if report or bundle else None,
                desk_log=desk_log if bundle else None,
                on_progress=show,
            )
            document = run.document()
            if compared:
                other = run_backtest([compared, *rivals], conditions, on_progress=show).document()
                document["versus"] = other | compare(document, other)
        if log:
            log.write_text(run.log, encoding="utf-8")
        if fills:
            with fills.open("w", encoding="utf-8", newline="") as file:
                file.writelines(fills_csv(rows_of(run.fills), run.fills.column_names))
        if report:
            # Imported here because Django's templates take a quarter of a second to import.
            import_module("zorlek.reports.writer").write_report(
                report, run, document, _again(journal)
            )
        if bundle:
            claim, desk = _manifest(run, document["score"]), _again(desk_log) if rivals else None
            write_bundle(bundle, source, _again(journal), claim, desk)
    return document, run.log


def _manifest(run: FinishedRun, score: float | None) -> RunManifest:
    rules, seed, package = run.conditions.rules, run.conditions.seed, run.own.package
    claim = RunManifest.of(rules, seed, run.summary, score, package.sha256, run.own.lock or "")
    return replace(claim, params=dict(package.params), entry_class=str(package.entry))


def _again(journal: IO[bytes]) -> Iterator[bytes]:
    journal.seek(0)
    return map(b"".join, iter(lambda: journal.readlines(1 << 20), []))

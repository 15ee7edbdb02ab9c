import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated, NoReturn

import typer
from rich.console import Console
from rich.progress import Progress

import arena.backtest
from arena.bundle.manifest import RunManifest
from arena.bundle.writer import write_bundle
from arena.tape.files import open_tape
from arena.tape.simulator import simulate
from ratings.scoring.composite import score
from seasons.rules import Rules, micros
from submissions.checks.problems import Rejected
from zorlek.cli import backtest_output
from zorlek.cli.options import AsJson, Bot
from zorlek.lib.errors import InputError
from zorlek.research import entrants, result
from zorlek.site.runs.fills import fills_csv
from zorlek.site.runs.report import write_report

app = typer.Typer()

SIMULATED_DAYS = 7
MAX_SEED = 2**63 - 1


def _output(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=meaning, dir_okay=False, resolve_path=True)


@app.command()
def backtest(
    bot: Bot,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    tape: Annotated[
        Path | None,
        typer.Option(
            "--tape",
            metavar="TAPE",
            help="A tape, a CSV or `sample`. Default: a simulated week.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="OTHER...", help="Bots, or starters by name, to meet at the desk."),
    ] = None,
    as_json: AsJson = False,
    fills: Annotated[Path | None, _output("F.csv", "Write every fill.")] = None,
    log: Annotated[Path | None, _output("F", "Write what the bot printed.")] = None,
    report: Annotated[Path | None, _output("F.html", "Write the charts as one page.")] = None,
    bundle: Annotated[Path | None, _output("F.zip", "Write a bundle for `verify`.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=MAX_SEED, help="The seed.")] = 0,
    rule: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change a rule. Repeatable.")
    ] = None,
    in_process: Annotated[
        bool, typer.Option("--in-process", help="No sandbox: only for code that you trust.")
    ] = False,
) -> None:
    """Run a bot on a tape, on the engine that seasons use."""
    if more and not against:
        raise InputError(f"Unexpected argument {more[0]!r}. Name a tape with --tape.")
    if in_process:
        _fix_string_hashing()
    _check_outputs([fills, log, report, bundle], [bot, tape])
    rules = Rules.parse(dict(map(_setting, rule or ())))
    source = open_tape(tape, str(tape)) if tape else simulate(SIMULATED_DAYS)
    with ExitStack() as stack:
        try:
            bots = entrants.load(bot, [*(against or ()), *(more or ())], rules, in_process, stack)
        except Rejected as refusal:
            _finish(result.of_refusal(refusal), as_json)
        own = bots[0]
        journal = stack.enter_context(tempfile.TemporaryFile())
        with _progress_bar(hidden=own.debugged) as bar:
            task = bar.add_task("Running", total=source.last_ts - source.first_ts)
            players = {entrant.name: entrant.player for entrant in bots}
            done = arena.backtest.backtest(
                source,
                rules,
                seed,
                players,
                journal,
                lambda ts: bar.update(task, completed=ts - source.first_ts),
            )
        for entrant in bots:
            entrant.player.close()
        summary = done.summaries[own.name]
        scored = score(micros(rules.starting_cash), summary.closes)
        if log:
            log.write_text(own.player.log, encoding="utf-8")
        if fills:
            with fills.open("w", encoding="utf-8", newline="") as file:
                file.writelines(fills_csv(_again(journal)))
        if report:
            write_report(report, own.name, source, rules, seed, summary, _again(journal))
        if bundle:
            claim = RunManifest.of(rules, seed, summary, scored.total, own.package.sha256, own.lock)
            write_bundle(bundle, source, _again(journal), claim)
    _finish(result.of_run(done, own, source, rules, seed), as_json, own.player.log)


def _finish(document: result.Result, as_json: bool, log: str = "") -> NoReturn:
    if as_json:
        print(json.dumps(document))
    else:
        backtest_output.show(document, log)
    raise typer.Exit(0 if document["status"] == "ok" else 1)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--rule takes NAME=VALUE, as in taker_fee=0.01, not {text!r}.")
    return name.strip(), value.strip()


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Check the paths before the run, so that a mistake wastes no run and overwrites no file."""
    used = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path in used:
            raise InputError(f"{path} is named twice, and writing it would lose the other use.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is missing or not writable.")
        used.append(path)


def _fix_string_hashing() -> None:
    """Restart Python with PYTHONHASHSEED set, unless that would detach a debugger."""
    if "PYTHONHASHSEED" not in os.environ and sys.gettrace() is None:
        os.environ["PYTHONHASHSEED"] = "0"
        command = [sys.executable, "-P", "-m", "zorlek", *sys.argv[1:]]
        if os.name == "posix":
            os.execv(sys.executable, command)
        raise typer.Exit(subprocess.call(command))


def _progress_bar(hidden: bool) -> Progress:
    # The real stream, because an in-process bot swaps `sys.stderr` while it runs.
    console = Console(file=sys.stderr)
    return Progress(
        console=console,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=hidden or not console.is_terminal,
    )


def _again(journal: IO[bytes]) -> Iterator[bytes]:
    journal.seek(0)
    return map(b"".join, iter(lambda: journal.readlines(1 << 20), []))

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Annotated, NoReturn

import typer
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table
from rich.text import Text

import arena.backtest
from arena.bundle.manifest import RunManifest
from arena.bundle.writer import write_bundle
from arena.tape.files import open_tape
from arena.tape.simulator import simulate
from ratings.scoring.composite import Score, score
from seasons.rules import Rules, micros
from submissions.checks.problems import Rejected
from zorlek.cli.options import AsJson, Bot
from zorlek.lib.errors import InputError
from zorlek.research import entrants
from zorlek.research.result import Result, of_refusal, of_run
from zorlek.site.runs.fills import fills_csv
from zorlek.site.runs.report import write_report

app = typer.Typer()

SIMULATED_DAYS = 7
MAX_SEED = 2**63 - 1
LOG_LINES = 20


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
            _finish(of_refusal(refusal), as_json)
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
    _finish(of_run(done, own, source, rules, seed), as_json, own.player.log)


def _finish(document: Result, as_json: bool, log: str = "") -> NoReturn:
    if as_json:
        print(json.dumps(document))
    else:
        _show(document, log)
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


def _show(result: Result, log: str) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if result["calls"] is not None:
        console.print(_heading(result), soft_wrap=True)
    if result["calls"]:
        console.print(_figures(result), _parts(Score(**result["score_parts"])), sep="\n")
        if result["desk"]:
            console.print(_desk(result["desk"]))
    if result["status"] != "ok":
        console.print(Text(result["status"].title(), "bold red"), f"({result['reason']})")
    for problem in result["problems"]:
        console.print(f"  {problem}", soft_wrap=True)
    for warning in result["warnings"]:
        console.print(Text("Warning:", "yellow"), warning, soft_wrap=True)
    if log and (result["lost"] or result["reason"]):
        console.print("\nThe end of its log (--log F writes all of it):", style="bold")
        for line in log.splitlines()[-LOG_LINES:]:
            console.print(f"  {line:.300}", soft_wrap=True)
    elif log:
        console.print("The bot printed something, which --log F writes to a file.")


def _heading(result: Result) -> Text:
    tape = result["tape"]
    first, last = (datetime.fromtimestamp(tape[end], UTC) for end in ("first_ts", "last_ts"))
    kind = "simulated market" if tape["simulated"] else "market"
    markets = f"{tape['markets']} {kind}{'' if tape['markets'] == 1 else 's'}"
    span = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
    notes = tape["notes"]
    if tape["simulated"]:
        notes = ["These prices are made up. For 35 days of real ones, add --tape sample."]
    about = "".join(f"{note}\n" for note in notes)
    return Text.assemble((result["bot"], "bold"), f" on {markets}, {span}\n", (about, "dim"))


def _figures(result: Result) -> Table:
    rules, rejections = result["rules"], result["rejections"]
    pnl = result["equity"] - rules["starting_cash"]
    change = Text(
        f"{pnl:+,.2f} ({pnl / rules['starting_cash']:+.2%})", "red" if pnl < 0 else "green"
    )
    rejected = ", ".join(f"{count:,} {code}" for code, count in rejections.items())
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    table.add_row("Equity", Text.assemble(f"{result['equity']:,.2f}  ", change))
    table.add_row("Fills", f"{result['fills']:,}, with {result['fees']:,.2f} in fees")
    table.add_row("Rejected", rejected or "none")
    table.add_row(
        "Calls", f"{result['calls']:,} in {result['replay_seconds']:.2f} s, {result['lost']:,} lost"
    )
    table.add_row(
        "Trading days", f"{result['trading_days']} (a rank needs {rules['min_trading_days']})"
    )
    table.add_row("Journal", result["journal_hash"])
    table.add_row()
    return table


def _parts(score: Score) -> Table:
    table = _table("Score", "Measure", "Points")
    for part in score.parts:
        measure = f"{part.measure:.2f}" if part.name == "Sharpe" else f"{part.measure:.2%}"
        table.add_row(part.name, measure, f"{part.points:.2f} / {part.most:3}")
    table.add_row("Total (idle: 40)", "", f"{score.total:.2f} / 100", style="bold")
    return table


def _desk(bots: list[Result]) -> Table:
    table = _table("\nAt the desk", "Won", "Drawn", "Lost", "Equity")
    for bot in bots:
        name = f"{bot['bot']} ({bot['reason']})" if bot["reason"] else bot["bot"]
        counts = (f"{bot[kind]:,}" for kind in ("wins", "draws", "losses"))
        table.add_row(name, *counts, f"{bot['equity']:,.2f}")
    return table


def _table(first: str, *numbers: str) -> Table:
    columns = (Column(name, justify="right") for name in numbers)
    return Table(first, *columns, box=None, pad_edge=False, padding=(0, 2))

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from arena.projection import TapeSize
from arena.sandbox.errors import NoSandbox
from arena.tape.block import MAX_DAYS
from arena.tape.files import write_tape
from arena.tape.trial import trial_tape
from arena.trial import Verdict, try_package
from seasons.rules import DAY, Rules
from submissions.checks.problems import Rejected
from submissions.checks.zips import pack
from zorlek.cli.options import AsJson, Bot, Preset, check_outputs, output
from zorlek.cli.terminal import plain_console, show_log_end
from zorlek.lib.text import rough_duration

app = typer.Typer()

_HEADLINES = {
    "ok": Text.assemble(("Accepted.", "bold green"), " It passed the checks and both trial runs."),
    "rejected": Text("Rejected", "bold red"),
    "disqualified": Text("Disqualified", "bold red"),
}


@app.command()
def check(
    bot: Bot,
    as_json: AsJson = False,
    log: Annotated[Path | None, output("FILE", "Write what the bot printed.")] = None,
    save_tape: Annotated[
        Path | None, output("TAPE", "Write the trial's tape, to backtest on.")
    ] = None,
    preset: Preset = None,
    days: Annotated[
        float | None,
        typer.Option(min=0.01, max=MAX_DAYS, help="Say how long a run of this many days takes."),
    ] = None,
    markets: Annotated[int, typer.Option(min=1, help="Open at one time in that run.")] = 10,
) -> None:
    """Put a bot through the server's own upload checks and trial runs."""
    check_outputs([log, save_tape], [bot])
    rules = Rules.preset(preset or "rulebook")
    size = None if days is None else TapeSize(round(days * DAY), markets)
    with Console(stderr=True).status("Checking. New pins take a minute to install."):
        try:
            verdict = try_package(pack(bot), rules, size=size)
        except Rejected as refusal:
            verdict = Verdict.of(refusal)
        except NoSandbox as lacking:
            raise NoSandbox(
                f"The package passed the checks, but had no trial runs. {lacking} "
                "zorlek backtest works without it, and a site gives every upload its trial."
            ) from None
    if save_tape:
        write_tape(trial_tape(verdict.pace), save_tape)
    if log:
        log.write_text(verdict.log, encoding="utf-8")
    if as_json:
        fields = ("status", "reason", "problems", "warnings")
        entry: dict[str, object] = {"entry": verdict.entry or None}
        if size:
            entry["projected_seconds"] = verdict.projected_seconds
        print(json.dumps({name: getattr(verdict, name) for name in fields} | entry))
    else:
        _show(verdict)
    raise typer.Exit(0 if verdict.status == "ok" else 1)


def _show(verdict: Verdict) -> None:
    console = plain_console()
    reason = f" ({verdict.reason})" if verdict.reason else ""
    console.print(_HEADLINES[verdict.status], reason, sep="")
    if verdict.entry:
        console.print(f"  Entry class: {verdict.entry}")
    if verdict.status == "ok" and not verdict.placed_orders:
        console.print("  It placed no orders. If it should have, see that on_tick returns them.")
    if verdict.projected_seconds is not None:
        console.print(f"  That run would take about {rough_duration(verdict.projected_seconds)}.")
    for problem in verdict.problems:
        console.print(f"  {problem}")
    for warning in verdict.warnings:
        console.print(Text("  Warning:", "yellow"), warning)
    if verdict.log and (verdict.problems or verdict.warnings):
        show_log_end(console, verdict.log)

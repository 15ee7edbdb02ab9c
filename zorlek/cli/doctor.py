import json
from datetime import UTC, datetime
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from zorlek.cli.options import AsJson
from zorlek.sdk import compiled
from zorlek.site.operations.checks import Check, span, worst
from zorlek.site.startup import set_up_django

app = typer.Typer()

RUNS_SHOWN = 10
_STYLES = {"ok": "green", "warning": "yellow", "fault": "bold red"}


@app.command()
def doctor(
    as_json: AsJson = False,
    mail_to: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send a test message there.")
    ] = None,
) -> None:
    """Check a deployment and this machine: feed, workers, runs, sandbox, disk, mail, settings."""
    set_up_django()
    # It imports models, so it must wait until Django is set up.
    from zorlek.site.operations.doctor import examine  # noqa: PLC0415

    checks, lags = examine(datetime.now(UTC), mail_to)
    checks = [*checks, _engine()]
    runs = [
        {"run": run.pk, "bot": run.entry.bot.name, "state": state, "lag": seconds}
        for run, seconds, state in lags
    ]
    if as_json:
        findings = [check._asdict() for check in checks]
        print(json.dumps({"status": worst(checks), "checks": findings, "runs": runs}))
    else:
        _show(checks, runs)
    raise typer.Exit(1 if worst(checks) == "fault" else 0)


def _engine() -> Check:
    if compiled.in_use():
        return Check("Engine", "ok", "It is compiled.")
    if not compiled.wanted():
        return Check("Engine", "ok", "It is not compiled, because ZORLEK_PURE_PYTHON is set.")
    advice = "Install a C compiler and Python's headers, then install Zorlek again."
    return Check("Engine", "warning", "It is not compiled, so runs are slower.", advice)


def _show(checks: list[Check], runs: list[dict[str, Any]]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for check in checks:
        finding = Text(check.summary)
        if check.detail:
            finding.append(f"\n{check.detail}", "dim")
        table.add_row(Text(check.level, _STYLES[check.level]), Text(check.name), finding)
    console.print(table)
    if runs:
        table = Table("Run", "Bot", "State", "Behind its tape", box=None, pad_edge=False)
        for run in runs[:RUNS_SHOWN]:
            table.add_row(str(run["run"]), Text(run["bot"]), run["state"], span(run["lag"]))
        console.print("", table)
    if len(runs) > RUNS_SHOWN:
        console.print(f"--json lists the other {len(runs) - RUNS_SHOWN:,}.")

"""`zorlek tape fetch`: a tape from Polymarket's price history."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from arena.feeds.listings import UNIVERSE_SIZE
from arena.feeds.venue import SPREAD, Fetched, Request, current_venue
from arena.feeds.venue import Progress as Step
from arena.tape.files import write_tape
from arena.tape.spreads import spread_notes
from arena.tape.summary import span_of
from zorlek.lib.cells import Style
from zorlek.lib.errors import InputError, PlatformError

app = typer.Typer()

RESUME = "Run the same command again to carry on from there."


@app.command()
def fetch(
    days: Annotated[float, typer.Option(help="How long the tape is.")],
    out: Annotated[Path, typer.Option(help="The Parquet tape to write.")] = Path("fetched.parquet"),
    until: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="When it ends, in UTC: 2026-11-30 is 00:00 on that day."),
    ] = None,
    markets: Annotated[
        int | None,
        typer.Option(help="How many of today's busiest markets to take.  [default: 10]"),
    ] = None,
    market: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SLUG", help="A market or event, by slug or address. Repeat for more."
        ),
    ] = None,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="SLUG")] = None,
    spread: Annotated[
        float, typer.Option(help="The least spread, in dollars. History has one price, no quotes.")
    ] = SPREAD,
) -> None:
    """Fetch a real tape from Polymarket's price history. It needs no key."""
    if more and not market:
        raise InputError(f"Put --market before {more[0]} if it is a market, or --out if a file.")
    if market and markets is not None:
        raise InputError("Give --markets for the busiest or --market to name them, not both.")
    if out.suffix.lower() == ".csv":
        raise InputError(
            "A CSV cannot say that its spread is assumed. Write a .parquet tape, "
            "and `zorlek tape export` prints it as CSV."
        )
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    now = int(time.time())
    request = Request(
        days,
        now - now % 60 if until is None else _second(until),
        [*(market or ()), *(more or ())],
        UNIVERSE_SIZE if markets is None else markets,
        spread,
    )
    tape, remarks = _with_progress(request, now)
    wrote = f"Wrote {out}: {write_tape(tape, out):,} rows, {span_of(tape)}."
    print(wrote, *tape.origin.notes, *spread_notes(tape), *remarks, sep="\n", file=sys.stderr)


def _with_progress(request: Request, now: int) -> Fetched:
    console = Console(stderr=True)
    doing = TextColumn("{task.description:.60}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), doing)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)

        def show(step: Step) -> None:
            bar.update(task, completed=step.done, total=step.total or None, description=step.doing)

        try:
            return current_venue().fetch_history(request, now, show)
        except PlatformError as error:
            if not bar.tasks[0].completed:
                raise
            raise PlatformError(f"{error} {RESUME}") from error


def _second(text: str) -> int:
    try:
        return int(Style().instant(text.strip()))
    except ValueError as error:
        raise InputError(f"--until {text!r} {error}.") from error

"""`zorlek tape fetch` and `series`: a tape from Polymarket's price history, and what to fetch."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from arena.feeds.listings import UNIVERSE_SIZE
from arena.feeds.series import search
from arena.feeds.venue import (
    SPREAD,
    Fetched,
    FetchProgress,
    Request,
    current_venue,
    find_all,
    pace_of,
)
from arena.tape.files import write_tape
from arena.tape.parts import parse_moment
from arena.tape.spreads import spread_notes
from arena.tape.summary import span_of
from zorlek.cli.options import AsJson, slugs_of
from zorlek.cli.terminal import say, text_table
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
    series: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SLUG", help="Every market of this series, paid ones too. Repeat for more."
        ),
    ] = None,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="SLUG")] = None,
    spread: Annotated[
        float, typer.Option(help="The least spread, in dollars. History has one price, no quotes.")
    ] = SPREAD,
) -> None:
    """Fetch a real tape from Polymarket's price history. It needs no key."""
    if more and not (market or series):
        raise InputError(f"Put --market, --series or --out before {more[0]}, to say what it is.")
    if market and markets is not None:
        raise InputError("Give --markets for the busiest or --market to name them, not both.")
    if series and (market or markets is not None):
        raise InputError("Give --series for a rolling tape or name markets, not both.")
    if out.suffix.lower() == ".csv":
        raise InputError(
            "A CSV cannot say that its spread is assumed. Write a .parquet tape, "
            "and `zorlek tape export` prints it as CSV."
        )
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    now = int(time.time())
    slugs = slugs_of(series, more)
    if series and not slugs:
        raise InputError("--series needs a slug. `zorlek tape series` lists them.")
    last_ts = parse_moment(until, "--until")
    request = Request(
        days,
        now - now % 60 if last_ts is None else last_ts,
        [*market, *(more or ())] if market else [],
        UNIVERSE_SIZE if markets is None else markets,
        spread,
        series=find_all(current_venue(), slugs),
    )
    tape, remarks, _ = _fetch_with_progress(request, now)
    wrote = f"Wrote {out}: {write_tape(tape, out):,} rows, {span_of(tape)}."
    say("\n".join([wrote, *tape.origin.notes, *spread_notes(tape), *remarks]))


@app.command("series")
def list_series(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]", help="Part of a slug or a title.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List Polymarket's series of short markets, busiest first, for `fetch --series`."""
    venue, now, wanted = current_venue(), int(time.time()), " ".join(words or ())
    with Console(stderr=True).status(f"Asking {venue.name}"):
        found = search(venue.list_series(), wanted)
        paces = [pace_of(venue, each, now) for each in found[:limit]]
    if as_json:
        figures = ("per_day", "open_at_once", "life_s")
        rows = [p.series._asdict() | {name: getattr(p, name) for name in figures} for p in paces]
        print(json.dumps(rows))
        return
    if not found:
        raise InputError(f"{venue.name} has no running series that matches {wanted!r}.")
    table = text_table(["Series", "Markets a day", "Open at once", "Each lasts", "24 h volume"])
    table.columns[0].no_wrap = True  # a slug is there to be copied
    for pace in paces:
        counts = f"{round(pace.per_day, 1):,g}", f"{pace.open_at_once:,}"
        table.add_row(Text(pace.series.slug), *counts, pace.life, f"${pace.series.volume_24h:,.0f}")
    Console().print(table)
    if len(found) > limit:
        say(f"{len(found) - limit:,} more match. Add a word, or raise --limit.")


def _fetch_with_progress(request: Request, now: int) -> Fetched:
    console = Console(stderr=True)
    doing = TextColumn("{task.description:.60}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), doing)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)

        def show(step: FetchProgress) -> None:
            bar.update(task, completed=step.done, total=step.total or None, description=step.doing)

        try:
            return current_venue().fetch_history(request, now, show)
        except PlatformError as error:
            if not bar.tasks[0].completed:
                raise
            raise PlatformError(f"{error} {RESUME}") from error

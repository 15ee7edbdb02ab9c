"""`zorlek tape`: make tapes and look inside them."""

import json
import os
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from arena.polymarket import captures
from arena.polymarket.local import LiveTape
from arena.polymarket.rest import fetch_universe
from arena.polymarket.venue import Venue
from arena.tape import simulate as simulation
from arena.tape.csvfile import write_csv
from arena.tape.described import Described
from arena.tape.files import open_tape, write_tape
from arena.tape.summary import describe, span_of, summarise
from seasons.rules import DAY
from zorlek.cli import fetch
from zorlek.cli.options import AsJson
from zorlek.errors import InputError

app = typer.Typer(help="Fetch, import, export, simulate and record tapes.")
app.add_typer(fetch.app)

LONG_SILENCE = 60
Out = Annotated[Path, typer.Option(help="The tape to write: Parquet, or CSV if it ends in .csv.")]
Tape = Annotated[Path, typer.Argument(help="A Parquet or CSV tape.")]


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A CSV, or websocket frames one a line.")],
    out: Out,
    markets: Annotated[
        Path | None, typer.Option(help="A saved Gamma reply that names the markets.")
    ] = None,
    outage_after: Annotated[
        int | None,
        typer.Option(min=1, help="Take a capture's silence of over these seconds for an outage."),
    ] = None,
) -> None:
    """Make a tape from a CSV or a capture of Polymarket's feed. Either may be gzipped."""
    for source in (file, markets):
        if source and source.exists() and out.exists() and out.samefile(source):
            raise InputError(f"--out would overwrite {source}. Choose another name.")
    known = captures.read_listings(markets) if markets else []
    if captures.is_capture(file):
        tape, survey = captures.read_capture(file, known, outage_after)
        _report_skipped(survey.skipped)
        if survey.guessed:
            _say(
                f"Nothing names the YES token of {survey.guessed} of the markets, so the smaller "
                "token id was taken. Give --markets to be sure."
            )
        if survey.longest_silence > LONG_SILENCE and not (survey.ours or outage_after):
            _say(
                f"Quotes stand through a silence of {survey.longest_silence:,} seconds. "
                "If the capture missed those seconds, give --outage-after."
            )
    else:
        tape = Described(open_tape(file), {each.market_id: each.info for each in known})
    _say(f"Wrote {out}: {write_tape(tape, out):,} rows, {span_of(tape)}.")


@app.command()
def export(tape: Tape) -> None:
    """Print a tape as CSV. A missing side is an empty cell."""
    source = open_tape(tape)
    try:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
            write_csv(source, out)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@app.command()
def info(tape: Tape, as_json: AsJson = False) -> None:
    """Show a tape's span, markets and content hash."""
    summary = summarise(open_tape(tape))
    print(json.dumps(summary) if as_json else describe(summary))


@app.command()
def simulate(
    days: Annotated[float, typer.Option(help="How long the tape is.")],
    out: Out,
    markets: Annotated[int, typer.Option(help="How many markets it has.")] = 10,
    seed: Annotated[int, typer.Option(help="The same seed gives the same tape.")] = 0,
    pace: Annotated[
        float, typer.Option(help="The usual seconds between one market's rows.")
    ] = simulation.PACE,
) -> None:
    """Make up a tape that behaves like a prediction market."""
    tape = simulation.simulate(days, markets, seed, pace=pace)
    _say(f"Wrote {out}: {write_tape(tape, out):,} simulated rows, {span_of(tape)}.")


@app.command()
def record(
    out: Annotated[Path, typer.Option(help="The tape to write.")] = Path("recorded.parquet"),
    minutes: Annotated[
        float, typer.Option(help="How long to record. Ctrl-C stops early and keeps the tape.")
    ] = 60,
    markets: Annotated[
        int, typer.Option(min=1, max=100, help="How many of the busiest markets to record.")
    ] = 10,
    frames: Annotated[
        Path | None, typer.Option(help="Also keep the raw frames in this gzip file, as they come.")
    ] = None,
) -> None:
    """Record a tape from Polymarket's live feed."""
    if not 1 <= minutes * 60 <= 366 * DAY:
        raise InputError("--minutes must be from a second to a year.")
    for path in (out, frames):
        if path and path.exists():
            raise InputError(f"{path} exists, and a recording cannot be made again. Move it first.")
    if frames and frames.resolve() == out.resolve():
        raise InputError("--frames and --out must be different files.")
    venue, seconds = Venue.from_environment(), round(minutes * 60)
    listings = fetch_universe(venue, int(time.time()) + seconds, markets)
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(number, lambda *_: stop.set())
    tape = LiveTape(venue, listings, seconds, stop, frames)
    _say(f"Recording {span_of(tape)}. Ctrl-C stops early and keeps the tape.")
    rows = write_tape(tape, out)
    _report_skipped(tape.skipped)
    _say(f"Wrote {out}: {rows:,} rows, {span_of(tape)}.")


def _report_skipped(skipped: Counter[str]) -> None:
    if skipped:
        _say(
            f"Frames skipped: {skipped['unknown']:,} of an unknown kind, "
            f"{skipped['malformed']:,} malformed or cut short."
        )


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

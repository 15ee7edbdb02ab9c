"""`zorlek tape`: make tapes and look inside them."""

import json
import os
import sys
import time
from pathlib import Path
from random import SystemRandom
from typing import Annotated, Any

import typer

from arena.feeds.recorder import LiveTape
from arena.feeds.venue import current_venue, find_all
from arena.tape import simulator as simulation
from arena.tape.block import Described, TapeSource
from arena.tape.csvfile import write_csv
from arena.tape.disguise import Disguised
from arena.tape.files import open_tape, write_signals, write_tape
from arena.tape.parts import cut_tape, parse_moment
from arena.tape.simulated_series import simulate_rolling
from arena.tape.simulator import SECRET, secret_seed
from arena.tape.summary import describe, span_of, summarise
from zorlek.cli.options import AsJson, Start, Stop
from zorlek.cli.tape import fetch, import_files, output
from zorlek.cli.tape.output import OnlyMarkets, Out
from zorlek.cli.tape.recording import refuse_existing, seconds_of, stop_on_signals
from zorlek.cli.terminal import say
from zorlek.lib.errors import InputError

app = typer.Typer(help="Fetch, import, cut, export, simulate and record tapes.")
app.add_typer(fetch.app)
app.add_typer(import_files.app)

Tape = Annotated[Path, typer.Argument(help="A Parquet or CSV tape, `sample` or `simulated`.")]


@app.command()
def cut(
    tape: Tape,
    out: Out,
    start: Start = None,
    stop: Stop = None,
    market: OnlyMarkets = None,
    disguise: Annotated[
        bool, typer.Option("--disguise", help="Hide which markets and dates these are.")
    ] = False,
) -> None:
    """Write a part of a tape. It starts with each market's latest quote."""
    output.refuse_overwriting(out, tape)
    times = parse_moment(start, "--from"), parse_moment(stop, "--to")
    part = cut_tape(open_tape(tape), *times, market or ())
    output.save(Disguised(part, SystemRandom()) if disguise else part, out)
    if disguise:
        say("A price path can still be recognised by someone who has the real prices.")
        if part.origin.source and not part.origin.simulated:
            say("The source's credit is not on this tape. Give it if you publish the tape.")


@app.command()
def export(
    tape: Tape,
    signals: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write its signals to this CSV.")
    ] = None,
) -> None:
    """Print a tape as CSV. A missing side is an empty cell."""
    source = open_tape(tape)
    if signals:
        output.refuse_overwriting(signals, tape, option="--signals")
        write_signals(source, signals)
    elif source.signals:
        raise InputError(
            "This tape has signals, which need a CSV of their own: add --signals FILE."
        )
    output.warn_of_csv(source)
    try:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
            write_csv(source, out)
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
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
    rolling: Annotated[
        bool, typer.Option("--rolling", help="Series of daily markets, with a forecast signal.")
    ] = False,
    markets: Annotated[
        int | None, typer.Option(help="How many markets it has, unless it rolls. Default: 10.")
    ] = None,
    seed: Annotated[
        str,
        typer.Option(
            metavar="N|secret",
            help="The same number gives the same tape. A hidden season needs secret.",
        ),
    ] = "0",
    pace: Annotated[
        float | None,
        typer.Option(help="The usual seconds between a market's rows. Default: 30; rolling, 900."),
    ] = None,
) -> None:
    """Make up a tape that behaves like a prediction market."""
    secret = seed.strip().lower() == "secret"
    if secret and out.suffix.lower() == ".csv":
        raise InputError("A CSV cannot say that its seed is secret. Write a .parquet file.")
    if rolling and markets is not None:
        raise InputError("A rolling tape's markets follow from its days, so leave out --markets.")
    number = secret_seed() if secret else _whole_number(seed)
    paced: dict[str, Any] = {} if pace is None else {"pace": pace}
    made: TapeSource
    if rolling:
        made = simulate_rolling(days, number, **paced)
    else:
        made = simulation.simulate(days, 10 if markets is None else markets, number, **paced)
    tape = Described(made, {}, SECRET) if secret else made
    say(f"Wrote {out}: {write_tape(tape, out):,} simulated rows, {span_of(tape)}.")


def _whole_number(seed: str) -> int:
    try:
        return int(seed)
    except ValueError:
        raise InputError(f"--seed takes a whole number or the word secret, not {seed!r}.") from None


@app.command()
def record(
    out: Annotated[Path, typer.Option(help="The tape to write.")] = Path("recorded.parquet"),
    minutes: Annotated[
        float, typer.Option(help="How long to record. Ctrl-C stops early and keeps the tape.")
    ] = 60,
    markets: Annotated[
        int, typer.Option(min=1, max=100, help="How many of the busiest markets to record.")
    ] = 10,
    series: Annotated[
        list[str] | None,
        typer.Option(metavar="SLUG", help="Record this series' markets instead. Repeat for more."),
    ] = None,
    frames: Annotated[
        Path | None, typer.Option(help="Also keep the raw frames in this gzip file, as they come.")
    ] = None,
) -> None:
    """Record a tape from Polymarket's live feed."""
    seconds = seconds_of(minutes)
    refuse_existing(out, frames)
    if frames and frames.resolve() == out.resolve():
        raise InputError("--frames and --out must be different files.")
    venue = current_venue()
    rolling = find_all(venue, series or ())
    listings = [] if rolling else venue.list_markets(int(time.time()) + seconds, markets)
    with stop_on_signals() as stop:
        tape = LiveTape(venue, listings, seconds, stop, frames, rolling)
        say(f"Recording {span_of(tape)}. Ctrl-C stops early and keeps the tape.")
        rows = write_tape(tape, out)
    output.report_skipped(tape.stream.skipped)
    say(f"Wrote {out}: {rows:,} rows, {span_of(tape)}.")

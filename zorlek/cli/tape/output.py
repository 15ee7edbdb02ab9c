"""The options, checks and messages shared by the commands that write or record a tape."""

import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from arena.feeds.importing import skipped_note
from arena.tape.block import TapeSource
from arena.tape.files import write_tape
from arena.tape.summary import span_of
from seasons.rules import DAY
from zorlek.cli.terminal import say
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable

Out = Annotated[Path, typer.Option(help="The tape to write: Parquet, or CSV if it ends in .csv.")]
OnlyMarkets = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="Keep only this market. Repeat for more.")
]


def refuse_overwriting(out: Path, *inputs: Path | None, option: str = "--out") -> None:
    for source in inputs:
        if source and source.exists() and out.exists() and out.samefile(source):
            raise InputError(f"{option} would overwrite {source}. Choose another name.")


def save(tape: TapeSource, out: Path) -> None:
    say(f"Wrote {out}: {write_tape(tape, out):,} rows, {span_of(tape)}.")
    for note in tape.origin.notes:
        say(printable(note))
    if out.suffix.lower() == ".csv":
        warn_of_csv(tape)


def warn_of_csv(tape: TapeSource) -> None:
    if assumed := " and ".join(tape.origin.filled_in):
        say(
            f"A CSV cannot say what was assumed ({printable(assumed)}), so reports on it will "
            "not either. A .parquet tape keeps that."
        )


def report_skipped(skipped: Counter[str]) -> None:
    if skipped:
        say(skipped_note(skipped))


def seconds_of(minutes: float) -> int:
    if not 1 <= minutes * 60 <= 366 * DAY:
        raise InputError("--minutes must be from a second to a year.")
    return round(minutes * 60)


def refuse_existing(*paths: Path | None) -> None:
    for path in paths:
        if path and path.exists():
            raise InputError(f"{path} exists, and a recording cannot be made again. Move it first.")


@contextmanager
def stop_on_signals(can_force_quit: bool = False) -> Iterator[Event]:
    """Set by Ctrl-C, a closed terminal or a request to end, so that the tape is still written.

    With `can_force_quit`, a second Ctrl-C interrupts as usual.
    """
    stop = Event()

    def on_signal(number: int, _: object) -> None:
        if can_force_quit and stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    with ExitStack() as undo:
        for number in {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
            undo.callback(signal.signal, number, signal.signal(number, on_signal))
        yield stop

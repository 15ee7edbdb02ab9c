"""The options and the messages shared by the commands that write a tape."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from arena.feeds.importing import skipped_note
from arena.tape.block import TapeSource
from arena.tape.files import write_tape
from arena.tape.summary import span_of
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

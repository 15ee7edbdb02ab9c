"""Opening and writing tape files."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.csvfile import write_csv, write_signals_csv
from arena.tape.importer.tabular import Tables
from arena.tape.simulated_series import default_tape
from zorlek.lib.errors import InputError
from zorlek.lib.tables import magic_of

SAMPLE = Path(__file__).with_name("sample.parquet")


def open_tape(path: Path | str, name: str | None = None) -> TapeSource:
    """A Parquet or CSV file, whatever it is called. Messages call it `name`, if that is given.

    The words `sample` and `simulated` are the tapes that come with Zorlek, unless a file here has
    that name.
    """
    path = Path(path)
    if _is_word(path, "simulated"):
        return default_tape()
    name = name or path.name
    if is_tape_file(path, name):
        return parquet.read(str(SAMPLE if _is_word(path, "sample") else path), name)
    return Tables([(path, name)]).tape()


def is_tape_file(path: Path, name: str | None = None) -> bool:
    """Whether Zorlek wrote it, so that it is ready to be read as it is."""
    if _is_word(path, "simulated"):
        return False
    return _is_word(path, "sample") or (
        magic_of(path) == parquet.MAGIC
        and parquet.has_footer(parquet.open_parquet(str(path), name or path.name))
    )


def load_tape(data: bytes, name: str) -> TapeSource:
    """A Parquet file's bytes."""
    file = parquet.open_parquet(data, name)
    if parquet.has_footer(file):
        return parquet.ParquetTape.of(file, name)
    return Tables([(data, name)]).tape()


def write_tape(source: TapeSource, path: Path | str) -> int:
    """Write Parquet, or CSV to a `.csv` path, and return the number of rows.

    The file appears whole or not at all.
    """
    path = Path(path)
    is_csv = path.suffix.lower() == ".csv"
    if is_csv and source.signals:
        raise InputError(
            "A CSV cannot hold this tape's signals. Write a .parquet file, from which "
            "`zorlek tape export --signals FILE` makes two CSVs."
        )
    with atomic_write(path) as part:
        if is_csv:
            with part.open("w", encoding="utf-8", newline="") as text:
                return write_csv(source, text)
        with part.open("wb") as file:
            return parquet.write_whole(file, source)


def write_signals(source: TapeSource, path: Path) -> None:
    with atomic_write(path) as part, part.open("w", encoding="utf-8", newline="") as text:
        write_signals_csv(source.signals, text)


def _is_word(path: Path, word: str) -> bool:
    return path == Path(word) and not path.is_file()


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary file to write, which replaces `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a file.")
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield part
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error

"""Opening and writing tape files."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.csvfile import read_csv, write_csv
from arena.tape.dataframes import read_dataframe
from zorlek.errors import InputError

ZIP_MAGIC = b"PK\x03\x04"
SAMPLE = Path(__file__).with_name("sample.parquet")


def open_tape(path: Path | str, name: str | None = None) -> TapeSource:
    """A Parquet or CSV file, whatever it is called. Messages call it `name`, if that is given.

    The word `sample` is the real tape that ships with Zorlek, unless a file here has that name.
    """
    path = Path(path)
    name = name or path.name
    if path == Path("sample") and not path.is_file():
        path = SAMPLE
    magic = magic_of(path)
    if magic == ZIP_MAGIC:
        raise InputError(f"{name} is a zip or a workbook. A tape is a CSV or Parquet file.")
    if magic != parquet.MAGIC:
        return read_csv(path, name)
    return _from_parquet(str(path), name)


def load_tape(data: bytes, name: str) -> TapeSource:
    """A Parquet file's bytes."""
    return _from_parquet(data, name)


def write_tape(source: TapeSource, path: Path | str) -> int:
    """Write Parquet, or CSV to a `.csv` path, and return the number of rows.

    The file appears whole or not at all.
    """
    path = Path(path)
    with _whole(path) as part:
        if path.suffix.lower() == ".csv":
            with part.open("w", encoding="utf-8", newline="") as text:
                return write_csv(source, text)
        with part.open("wb") as file:
            return parquet.write(file, source.blocks(), source.markets, source.origin)


def magic_of(path: Path) -> bytes:
    """The file's first four bytes. A pipe has none to spare."""
    try:
        if path.is_fifo():
            return b""
        with path.open("rb") as file:
            return file.read(4)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _from_parquet(source: str | bytes, name: str) -> TapeSource:
    file = parquet.open_parquet(source, name)
    if parquet.has_footer(file):
        return parquet.ParquetTape.of(file, name)
    return read_dataframe(file, name)


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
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

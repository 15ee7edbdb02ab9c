"""CSV files as people save them: any usual separator, a title above the header, empty rows."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, TypeVar

from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.text import escaped

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # lines
MAX_LINE = 1 << 20
BATCH = 16_384  # rows
BATCH_TEXT = 1 << 22  # characters
ZIP_MAGIC = b"PK\x03\x04"
GZIP_MAGIC = b"\x1f\x8b"
_COLUMN_NAME = re.compile(r"[^\W\d].*")

T = TypeVar("T")
# From a file's header to the columns that are wanted, each under the caller's name for it.
Choose = Callable[[Sequence[str]], Mapping[str, str]]


class MissingColumns(InputError):
    """Raised by a `Choose` when the header lacks a column that it needs."""


@dataclass(frozen=True)
class Rows:
    """Consecutive rows, read a column at a time. A bad cell is an InputError naming its line."""

    file_name: str
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]
    style: cells.Style
    headings: Mapping[str, str]  # what the file calls each column
    unit: str = "line"  # what `lines` counts
    skipped: int = 0  # JSON records with none of the columns

    def place(self, position: int) -> str:
        return f"{self.file_name}, {self.unit} {self.lines[position]}"

    def read(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """`parse` gets each trimmed cell, and raises ValueError("is ...") for a bad one."""
        column, values = self.columns[name], {}
        for cell in dict.fromkeys(column):
            try:
                values[cell] = parse(cell.strip())
            except ValueError as error:
                shown = f" {cell.strip()[:40]!r}" if cell.strip() else ""
                place = self.place(column.index(cell))
                raise InputError(
                    f"{place}: {escaped(self.headings[name])}{shown} {error}."
                ) from error
        return [values[cell] for cell in column]

    def texts(self, name: str) -> list[str]:
        return self.read(name, str)

    def numbers(self, name: str) -> list[float]:
        """NaN for an empty cell."""
        return self.read(name, self.style.number)

    def instants(self, name: str) -> list[float]:
        """Unix seconds, from a Unix time in any unit or from a date and time."""
        return self.read(name, self.style.instant)


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Rows]:
    """The rows under a header that has all these columns, in batches."""

    def choose(header: Sequence[str]) -> dict[str, str]:
        keys = set(map(column_key, header))
        if missing := [column for column in columns if column_key(column) not in keys]:
            raise MissingColumns(
                f"{path.name} has no column called {' or '.join(missing)}. "
                f"It needs a header with {', '.join(columns)}."
            )
        return {column: column for column in columns}

    return read_csv(path, choose, (), path.name)


def read_csv(path: Path, choose: Choose, optional: Collection[str], name: str) -> Iterator[Rows]:
    """The columns that `choose` picks. A row may stop short of the `optional` ones."""
    with reading(path, name) as file:
        yield from _read(_lines(file, name), choose, optional, name)


def in_batches(sized: Iterable[tuple[int, T]]) -> Iterator[list[T]]:
    """Rows, each given with its length, in lists that are short in both rows and text."""
    batch: list[T] = []
    text = 0
    for length, row in sized:
        batch.append(row)
        text += length
        if len(batch) >= BATCH or text >= BATCH_TEXT:
            yield batch
            batch, text = [], 0
    if batch:
        yield batch


def column_key(column: str) -> str:
    """`Market ID`, `marketId` and `market_id` are one column."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", column)).casefold()


@contextmanager
def reading(path: Path, name: str) -> Iterator[IO[str]]:
    """The open file. Whatever goes wrong in reading it is an InputError."""
    try:
        with open_text(path) as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def open_text(path: Path) -> IO[str]:
    opener = gzip.open if is_gzip(path) else open
    return opener(path, "rt", encoding="utf-8-sig", newline="")


def magic_of(path: Path) -> bytes:
    """The file's first four bytes. A pipe is not read, since that would consume them."""
    try:
        if path.is_fifo():
            return b""
        with path.open("rb") as file:
            return file.read(4)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def is_gzip(path: Path) -> bool:
    return path.is_file() and magic_of(path).startswith(GZIP_MAGIC)


def _lines(file: IO[str], name: str) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"{name} has a line of over a million characters, so it is no table.")
        yield line


def _read(
    lines: Iterator[str], choose: Choose, optional: Collection[str], name: str
) -> Iterator[Rows]:
    top = list(islice(lines, HEADER_WITHIN))
    header_line, separator, header = _find_header(top, choose, name)
    keys, places = list(map(column_key, header)), {}
    chosen = choose(header)
    for column, theirs in chosen.items():
        if keys.count(column_key(theirs)) > 1:
            raise InputError(f"{name}, line {header_line}: two columns are called {theirs}.")
        places[column] = keys.index(column_key(theirs))
    needed = max(at for column, at in places.items() if column not in optional) + 1
    records = _records(
        chain(top[header_line:], lines), separator, header, needed, header_line, name
    )
    # The other cells are dropped at once, since any of them may be huge.
    kept = ((line, [row[at] for at in places.values()]) for line, row in records)
    style = None
    for batch in in_batches((sum(map(len, row)), (line, row)) for line, row in kept):
        columns = {column: [row[at] for _, row in batch] for at, column in enumerate(places)}
        style = style or cells.Style.of(chain.from_iterable(columns.values()))
        yield Rows(name, [line for line, _ in batch], columns, style, chosen)


def _records(
    lines: Iterator[str], separator: str, header: list[str], needed: int, above: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row, as wide as the header and with its line number, unless it is empty or a header."""
    length = 0

    def limited() -> Iterator[str]:
        """Quoted line breaks let one row run over any number of lines."""
        nonlocal length
        for text in lines:
            length += len(text)
            if length > BATCH_TEXT:
                raise csv.Error(f"a row has over {BATCH_TEXT:,} characters")
            yield text

    reader = csv.reader(limited(), delimiter=separator, skipinitialspace=True, strict=True)
    repeated = header[1:] or None  # the first cell may follow a second byte order mark
    width = max(at for at, column in enumerate(header) if column) + 1
    try:
        for row in reader:
            length = 0
            if not "".join(row).strip() or row[1:] == repeated:
                continue
            line = above + reader.line_num
            if len(row) != width:
                if len(row) < needed or "".join(row[len(header) :]).strip():
                    raise InputError(
                        f"{name}, line {line}: this row has {len(row)} cells, not {width}."
                    )
                row += [""] * (width - len(row))
            yield line, row
    except csv.Error as error:
        line = above + reader.line_num
        raise InputError(f"{name}, line {line} is not valid CSV: {error}.") from error


def _find_header(top: list[str], choose: Choose, name: str) -> tuple[int, str, list[str]]:
    """The header's line number, separator and columns."""
    if not "".join(top).strip():
        raise InputError(f"{name} is empty.")
    refusals = []
    for number, line in enumerate(top, 1):
        for separator in SEPARATORS:
            header = [cell.strip() for cell in _split(line, separator)]
            try:
                choose(header)
            except MissingColumns as refusal:
                words = sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in header)
                refusals.append((words, refusal.with_traceback(None)))
            else:
                return number, separator, header
    # The first line with the most names was probably meant as the header.
    raise max(refusals, key=lambda each: each[0])[1]


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []

"""CSV files as people save them: any usual separator, a title above the header, empty rows."""

import csv
import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, TypeVar

from zorlek import cells
from zorlek.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # lines
MAX_LINE = 1 << 20
BATCH = 16_384
GZIP_MAGIC = b"\x1f\x8b"

T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    """Consecutive rows, read a column at a time. A bad cell is an InputError naming its line."""

    file_name: str
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]
    style: cells.Style

    def place(self, position: int) -> str:
        return f"{self.file_name}, line {self.lines[position]}"

    def read(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """`parse` gets each trimmed cell, and raises ValueError("is ...") for a bad one."""
        column, values = self.columns[name], {}
        for cell in dict.fromkeys(column):
            try:
                values[cell] = parse(cell.strip())
            except ValueError as error:
                shown = f" {cell.strip()[:40]!r}" if cell.strip() else ""
                place = self.place(column.index(cell))
                raise InputError(f"{place}: {name}{shown} {error}.") from error
        return [values[cell] for cell in column]

    def texts(self, name: str) -> list[str]:
        return self.read(name, str)

    def numbers(self, name: str) -> list[float]:
        """NaN for an empty cell."""
        return self.read(name, self.style.number)

    def instants(self, name: str) -> list[float]:
        """Unix seconds, from a Unix time in any unit or from a date and time."""
        return self.read(name, self.style.instant)

    def dates(self, name: str) -> list[date]:
        """The UTC day of each date, or date and time."""
        return self.read(name, self._day)

    def _day(self, text: str) -> date:
        return datetime.fromtimestamp(self.style.moment(text), UTC).date()


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), name: str | None = None
) -> Iterator[Rows]:
    """The rows under the header, in batches. Messages call the file `name`, or by its own name."""
    name = name or path.name
    try:
        with open_text(path) as file:
            yield from _read(_lines(file, name), required, optional, name)
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def open_text(path: Path) -> IO[str]:
    opener = gzip.open if is_gzip(path) else open
    return opener(path, "rt", encoding="utf-8-sig", newline="")


def is_gzip(path: Path) -> bool:
    if not path.is_file():  # looking into a pipe would eat its first bytes
        return False
    with path.open("rb") as file:
        return file.read(2) == GZIP_MAGIC


def _lines(file: IO[str], name: str) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"{name} has a line of over a million characters, so it is no table.")
        yield line


def _read(
    lines: Iterator[str], required: Sequence[str], optional: Sequence[str], name: str
) -> Iterator[Rows]:
    top = list(islice(lines, HEADER_WITHIN))
    header_line, separator, header = _find_header(top, required, name)
    places = {}
    for column in (*required, *optional):
        if header.count(_key(column)) > 1:
            raise InputError(f"{name}, line {header_line}: two columns are called {column}.")
        if _key(column) in header:
            places[column] = header.index(_key(column))
    needed = max(places[column] for column in required) + 1
    records = _records(
        chain(top[header_line:], lines), separator, header, needed, header_line, name
    )
    style = None
    while batch := list(islice(records, BATCH)):
        columns = {column: [row[at] for _, row in batch] for column, at in places.items()}
        style = style or cells.Style.of(chain.from_iterable(columns.values()))
        yield Rows(name, [line for line, _ in batch], columns, style)


def _records(
    lines: Iterator[str], separator: str, header: list[str], needed: int, above: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row that says something, as wide as the header, with its line number."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width = max(at for at, column in enumerate(header) if column) + 1
    try:
        for row in reader:
            if not "".join(row).strip():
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


def _find_header(top: list[str], required: Sequence[str], name: str) -> tuple[int, str, list[str]]:
    """The header's line number, separator and column keys."""
    if not "".join(top).strip():
        raise InputError(f"{name} is empty.")
    nearest = list(required)
    for number, line in enumerate(top, 1):
        for separator in SEPARATORS:
            header = [_key(cell) for cell in _split(line, separator)]
            missing = [column for column in required if _key(column) not in header]
            if not missing:
                return number, separator, header
            nearest = min(nearest, missing, key=len)
    raise InputError(
        f"{name} has no column called {' or '.join(nearest)}. "
        f"It needs a header with {', '.join(required)}."
    )


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _key(column: str) -> str:
    """`Market ID`, `marketId` and `market_id` are one column."""
    return re.sub(r"[\s_-]", "", column).casefold()

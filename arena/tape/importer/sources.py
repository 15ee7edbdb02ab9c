"""A CSV, Parquet or JSON file as rows of text, and the columns and ids that all tables share."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena.tape import parquet, raw
from arena.tape.csvfile import unescaped
from arena.tape.importer.dataframes import read_dataframe
from arena.tape.importer.tally import listed
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.json_tables import is_json, read_json
from zorlek.lib.tables import (
    ZIP_MAGIC,
    Choose,
    MissingColumns,
    Rows,
    column_key,
    magic_of,
    read_csv,
)

MARKET_NAMES = "market_id slug market_slug condition_id market ticker market_ticker"
# A spreadsheet keeps 15 digits of a token id's 77.
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d|[1-9]\d{0,16}0{20,}", re.IGNORECASE)

Source = Path | bytes  # a file, or a Parquet file's bytes


def read_rows(
    source: Source, choose: Choose, optional: Collection[str], name: str
) -> Iterator[Rows]:
    """The chosen columns of a CSV, Parquet or JSON file, whatever it is called."""
    if isinstance(source, bytes):
        batches = read_dataframe(source, choose, name)
    elif (magic := magic_of(source)) == ZIP_MAGIC:
        raise InputError(f"{name} is a zip or a workbook. A tape is a CSV or Parquet file.")
    elif magic == parquet.MAGIC:
        batches = read_dataframe(str(source), choose, name)
    elif is_json(source, name):
        batches = read_json(source, choose, name)
    else:
        batches = read_csv(source, choose, optional, name)
    unix_times = None
    for rows in batches:
        if unix_times is None:
            unix_times = "ts" in rows.columns and cells.are_unix_times(rows.texts("ts"))
        yield replace(rows, style=replace(rows.style, unix_times=unix_times))


def description_of(source: Source, name: str) -> parquet.Description | None:
    """The tape metadata that pandas kept in a Parquet file. A copy that lost it is refused."""
    if isinstance(source, Path) and not (source.is_file() and magic_of(source) == parquet.MAGIC):
        return None
    file = parquet.open_parquet(source if isinstance(source, bytes) else str(source), name)
    about = parquet.Description.carried_by(file, name)
    if not about and parquet.is_bare_copy(file):
        raise InputError(
            f"{name} has a tape file's rows, without its events, signals and step. Read the tape "
            "with zorlek.research.read_tape, or cut it with `zorlek tape cut`, which keep them. "
            "To go without them, drop the column mid."
        )
    return about


def usual_columns(header: Iterable[str], usual: Mapping[str, str]) -> dict[str, str]:
    """For each of our columns, the first of its usual names that the header has and is free."""
    columns = {column_key(column): column for column in header}
    found = {}
    for ours, names in usual.items():
        if present := [key for key in map(column_key, names.split()) if key in columns]:
            found[ours] = columns.pop(present[0])
    return found


def needed_columns(
    header: Sequence[str], usual: Mapping[str, str], needed: Sequence[str], name: str, shape: str
) -> dict[str, str]:
    """`shape` is a sentence that says what such a file holds."""
    found = usual_columns(header, usual)
    if missing := [ours for ours in needed if ours not in found]:
        raise MissingColumns(
            f"{name} has no column called {' or '.join(missing)}. "
            f"Its columns are {listed(header)}. {shape}"
        )
    return found


def columns_note(name: str, header: Sequence[str], chosen: Mapping[str, str]) -> str:
    ignored = [each for each in header if each and each not in chosen.values()]
    return (
        f"Columns read in {name}: {listed(chosen.values())}. Ignored: {listed(ignored) or 'none'}."
    )


def identifier(text: str) -> str:
    """A market's, token's or event's id, or "" for an empty cell."""
    return text and raw.market_id(unrounded(text))


def unrounded(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise ValueError(
            "is an id that a spreadsheet rounded, so it could be any of several. "
            "Use the original file, or load that column as text"
        )
    return unescaped(text)

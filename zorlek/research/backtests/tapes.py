"""Tapes as tables, and tables as tapes."""

import json
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from arena.tape.block import TapeSource
from arena.tape.files import load_tape, open_tape
from arena.tape.frames import tables
from arena.tape.parquet import ATTR, ATTRS_KEY, Description
from arena.tape.parts import cut_tape, parse_moment
from zorlek.lib.errors import InputError


class Frame(Protocol):
    """A table of pyarrow, pandas or polars."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Tape = str | PathLike[str] | Frame
Moment = str | int | date | None  # a date, a time or Unix seconds; in UTC unless it has a zone


def read_tape(tape: str | PathLike[str], start: Moment = None, stop: Moment = None) -> pa.Table:
    """A tape's rows, with the CSV's columns. `stop` is not included.

    The table can be filtered and passed to `backtest`, and keeps all that the tape knows.
    """
    return table_of(cut_between(source_of(tape), start, stop))


def table_of(source: TapeSource) -> pa.Table:
    attrs = Description(source.markets, source.origin, source.step, source.signals).attrs()
    for_pandas = {"index_columns": [], "columns": [], "attributes": attrs}  # read by `to_pandas`
    metadata = {ATTRS_KEY: json.dumps(attrs), b"pandas": json.dumps(for_pandas)}
    return pa.concat_tables(tables(source)).replace_schema_metadata(metadata)


def source_of(tape: Tape) -> TapeSource:
    if isinstance(tape, str | PathLike):
        return open_tape(Path(tape).expanduser(), str(tape))
    if not hasattr(tape, "__arrow_c_stream__"):
        raise InputError(
            f"A tape is a path, `sample`, `simulated` or a table, not {type(tape).__name__}."
        )
    table, file = _without_views(pa.table(tape)), pa.BufferOutputStream()
    attrs = (table.schema.metadata or {}).get(ATTRS_KEY, "{}")
    if described := getattr(tape, "attrs", {}).get(ATTR):
        attrs = json.dumps({ATTR: described})
    pq.write_table(table.replace_schema_metadata({ATTRS_KEY: attrs}), file)
    return load_tape(file.getvalue().to_pybytes(), "The table")


def _without_views(table: pa.Table) -> pa.Table:
    """A categorical column of polars is a dictionary of string views, which Parquet cannot hold."""
    for place, column in enumerate(table.schema):
        if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
            plain = table[place].cast(pa.dictionary(pa.int32(), pa.string()))
            table = table.set_column(place, column.name, plain)
    return table


def cut_between(source: TapeSource, start: Moment, stop: Moment) -> TapeSource:
    return cut_tape(source, _seconds(start, "The start"), _seconds(stop, "The end"))


def _seconds(moment: Moment, label: str) -> int | None:
    text = moment.isoformat() if isinstance(moment, date) else str(moment)
    return None if moment is None else parse_moment(text, label)

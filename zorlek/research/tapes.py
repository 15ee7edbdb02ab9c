"""Tapes as tables, and tables as tapes."""

import json
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from arena.tape.block import Described, MarketInfo, Origin, TapeSource
from arena.tape.files import load_tape, open_tape
from arena.tape.parquet import SCHEMA, to_table
from arena.tape.parts import cut_tape, parse_moment
from zorlek.lib.errors import InputError

_ABOUT = b"zorlek.about"


class Frame(Protocol):
    """A table of pyarrow, pandas or polars."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Tape = str | PathLike[str] | Frame
Moment = str | int | date | None  # a date, a time or Unix seconds; in UTC unless it has a zone


def read_tape(tape: str | PathLike[str], start: Moment = None, stop: Moment = None) -> pa.Table:
    """A tape's rows, with the CSV's columns. `stop` is not included.

    The table can be filtered and passed to `backtest`, and keeps the markets' questions.
    """
    return table_of(cut_between(source_of(tape), start, stop))


def table_of(source: TapeSource) -> pa.Table:
    ids = list(source.markets)
    parts = [to_table(block, ids) for block in source.blocks() if len(block)]
    table = pa.concat_tables(parts or [SCHEMA.empty_table()])
    table = table.set_column(1, "market_id", table["market_id"].cast(pa.string()))
    about = {"markets": dict(source.markets), "origin": vars(source.origin)}
    return table.replace_schema_metadata({_ABOUT: json.dumps(about)})


def source_of(tape: Tape) -> TapeSource:
    if isinstance(tape, str | PathLike):
        return open_tape(Path(tape).expanduser(), str(tape))
    if not hasattr(tape, "__arrow_c_stream__"):
        raise InputError(f"A tape is a path, `sample` or a table, not {type(tape).__name__}.")
    table, file = pa.table(tape), pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata(None), file)
    source = load_tape(file.getvalue().to_pybytes(), "The table")
    if text := (table.schema.metadata or {}).get(_ABOUT):
        markets, origin = json.loads(text).values()
        known = {
            name: MarketInfo(question, tuple(outcomes), *rest)
            for name, (question, outcomes, *rest) in markets.items()
        }
        origin["filled_in"] = tuple(origin["filled_in"])
        return Described(source, known, Origin(**origin))
    return source


def cut_between(source: TapeSource, start: Moment, stop: Moment) -> TapeSource:
    return cut_tape(source, _seconds(start, "The start"), _seconds(stop, "The end"))


def _seconds(moment: Moment, label: str) -> int | None:
    text = moment.isoformat() if isinstance(moment, date) else str(moment)
    return None if moment is None else parse_moment(text, label)

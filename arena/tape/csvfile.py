"""The tape as CSV."""

import csv
import re
from typing import IO

import numpy as np
import pyarrow as pa

from arena.tape.block import TapeSource
from arena.tape.frames import fact_columns
from arena.tape.parquet import SCHEMA, to_table
from arena.tape.signals import Signal, Signals

# An apostrophe keeps a spreadsheet from running an id as a formula. Reading takes it off again.
_FORMULA = re.compile(r"'*[=+\-@]")


def write_csv(source: TapeSource, file: IO[str]) -> int:
    """Write the tape but for its signals, and return how many rows it has."""
    ids = np.array([escaped(name) for name in source.markets], object)
    facts = {name: np.array(each, object) for name, each in fact_columns(source, escaped).items()}
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*SCHEMA.names, *facts])
    rows = 0
    for block in source.blocks():
        values = map(_cells, to_table(block, list(source.markets)).columns[2:])
        known = (each[block.market] for each in facts.values())
        writer.writerows(zip(block.ts.tolist(), ids[block.market], *values, *known, strict=True))
        rows += len(block)
    return rows


def write_signals_csv(signals: Signals, file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(Signal._fields)
    for ts, name, value, market_id, event in signals:
        writer.writerow([ts, escaped(name), value, escaped(market_id or ""), escaped(event or "")])


def escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _cells(column: pa.ChunkedArray) -> list[str]:
    values, places = np.unique(column.to_numpy(), return_inverse=True)
    texts = ["" if value != value else repr(value).removesuffix(".0") for value in values.tolist()]
    cells: list[str] = np.array(texts, object)[places].tolist()
    return cells

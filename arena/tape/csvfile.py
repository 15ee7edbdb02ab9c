"""The tape as CSV."""

import csv
import re
from typing import IO

import numpy as np
import pyarrow as pa

from arena.tape.block import TapeSource
from arena.tape.parquet import SCHEMA, to_table

# An apostrophe keeps a spreadsheet from running an id as a formula. Reading takes it off again.
_FORMULA = re.compile(r"'*[=+\-@]")


def write_csv(source: TapeSource, file: IO[str]) -> int:
    """Write the tape, and return how many rows it has."""
    ids = np.array(
        [f"'{name}" if _FORMULA.match(name) else name for name in source.markets], object
    )
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(SCHEMA.names)
    rows = 0
    for block in source.blocks():
        values = map(_cells, to_table(block, list(source.markets)).columns[2:])
        writer.writerows(zip(block.ts.tolist(), ids[block.market], *values, strict=True))
        rows += len(block)
    return rows


def unescaped(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _cells(column: pa.ChunkedArray) -> list[str]:
    values, places = np.unique(column.to_numpy(), return_inverse=True)
    texts = ["" if value != value else repr(value).removesuffix(".0") for value in values.tolist()]
    cells: list[str] = np.array(texts, object)[places].tolist()
    return cells

"""Parquet that another program wrote, such as a tape edited in pandas. It is read like a CSV."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from arena.tape import raw
from arena.tape.block import MAX_ROWS, TapeSource
from arena.tape.csvfile import REQUIRED
from arena.tape.parquet import DAMAGE, damaged
from arena.tape.spool import Batch, tape_from
from zorlek.errors import InputError


def read_dataframe(file: pq.ParquetFile, name: str) -> TapeSource:
    if missing := [column for column in REQUIRED if column not in file.schema_arrow.names]:
        raise InputError(f"{name} has no column called {' or '.join(missing)}.")
    return tape_from(_batches(file, name), name)


def _batches(file: pq.ParquetFile, name: str) -> Iterator[Batch]:
    values = [column for column in raw.VALUES if column in file.schema_arrow.names]
    done = 0
    try:
        for rows in file.iter_batches(MAX_ROWS, columns=["ts", "market_id", *values]):
            ids = [market or "" for market in rows["market_id"].cast(pa.string()).to_pylist()]
            columns = {column: _floats(rows[column]) for column in ("ts", *values)}
            yield Batch(ids, columns, partial(_place, name, done))
            done += len(ids)
    except DAMAGE as error:
        raise damaged(name, error) from error


def _floats(column: pa.Array) -> NDArray[np.float64]:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s", column.type.tz), safe=False).cast(pa.int64())
    values: NDArray[np.float64] = column.cast(pa.float64(), safe=False).to_numpy(False)
    return values


def _place(name: str, done: int, position: int) -> str:
    return f"{name}, row {done + position + 1}"

"""The PMXT archive's v2 files: an hour of the market channel each, as Parquet.

A file is sorted by market and token. The wanted rows are put in time order on disk and then read
as a capture, so memory does not grow with the files.
"""

import json
import sqlite3
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arena.feeds.listings import Listing
from arena.feeds.polymarket.captures import Survey, read_capture
from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.importer.dataframes import record_batches, texts
from zorlek.lib.errors import InputError
from zorlek.lib.tables import magic_of

SOURCE = "Polymarket's market channel, from the PMXT archive (pmxt.dev)."
RECEIVED = "timestamp_received"
FIELDS = ("market", "event_type", "asset_id", "price", "size", "side", "best_bid", "best_ask")
SENT = "timestamp"  # the venue's own, which orders the rows received in one millisecond
COLUMNS = (RECEIVED, SENT, *FIELDS, "bids", "asks")
MAX_UNFILTERED = 1_000_000  # rows
# The chosen markets may be quiet while the archive listens on, but a missing file is this long.
OUTAGE_AFTER = 3_600


def is_archive(path: Path) -> bool:
    if magic_of(path) != parquet.MAGIC:
        return False
    names = set(parquet.open_parquet(str(path), path.name).schema_arrow.names)
    if {RECEIVED, "update_type", "data"} <= names:
        raise InputError(f"{path.name} is from the PMXT archive's v1. Only v2 files can be read.")
    return names >= set(COLUMNS)


def read_archive(
    paths: Sequence[Path],
    conditions: Collection[str],
    known: Sequence[Listing],
    outage_after: int,
) -> tuple[TapeSource, Survey]:
    """The markets with these condition ids or, in small files, all of them."""
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, paths[0].name)
        try:
            # With no name, SQLite keeps its data in a temporary file.
            with closing(sqlite3.connect("")) as sorter, capture.open("w") as file:
                sorter.execute("CREATE TABLE frames (ms, sent, frame)")
                for path in paths:
                    sorter.executemany(
                        "INSERT INTO frames VALUES (?, ?, ?)", _frames(path, conditions)
                    )
                in_order = "SELECT frame FROM frames ORDER BY ms, sent, rowid"
                for (frame,) in sorter.execute(in_order):
                    print(frame, file=file)
        except sqlite3.Error as error:
            raise InputError(f"Cannot sort the archive's rows: {error}.") from error
        if not capture.stat().st_size:
            raise InputError(
                f"{paths[0].name} has none of those markets. The archive knows a market by its "
                "condition id, so a slug needs --markets with a saved Gamma reply."
            )
        return read_capture(capture, known, outage_after)


def _frames(path: Path, conditions: Collection[str]) -> Iterator[tuple[int, int | None, str]]:
    """Stamped with the time received, since a book's own stamp is that of its last change."""
    metadata = parquet.open_parquet(str(path), path.name).metadata
    if not conditions and metadata.num_rows > MAX_UNFILTERED:
        raise InputError(
            f"{path.name} has {metadata.num_rows:,} events. Choose markets with "
            "--market CONDITION_ID, or with --markets and a saved Gamma reply."
        )
    ids = [each.lower().encode() for each in conditions]
    try:
        groups = [
            n for n in range(metadata.num_row_groups) if _may_hold(metadata.row_group(n), ids)
        ]
        for batch in record_batches(str(path), COLUMNS, path.name, groups):
            if ids:
                batch = batch.filter(pc.is_in(batch["market"].cast(pa.binary()), pa.array(ids)))
            times = (_milliseconds(batch[name]) for name in (RECEIVED, SENT))
            columns = (texts(batch[name]) for name in COLUMNS[2:])
            for ms, sent, *values, bids, asks in zip(*times, *columns, strict=True):
                frame: dict[str, Any] = dict(zip(FIELDS, values, strict=True), timestamp=ms)
                if frame["event_type"] == "book":
                    frame |= {"bids": _levels(bids), "asks": _levels(asks)}
                yield ms, sent, json.dumps(frame)
    except (*parquet.DAMAGE, RecursionError) as error:
        raise parquet.damaged(path.name, error) from error


def _milliseconds(times: pa.Array) -> list[Any]:
    return list(times.cast(pa.timestamp("ms"), safe=False).cast(pa.int64()).to_pylist())


def _may_hold(group: pq.RowGroupMetaData, ids: Sequence[bytes]) -> bool:
    for chunk in map(group.column, range(group.num_columns)):
        known = chunk.path_in_schema == "market" and chunk.statistics
        if ids and known and known.has_min_max:
            return any(known.min_raw <= each <= known.max_raw for each in ids)
    return True


def _levels(text: str) -> list[dict[str, Any]]:
    return [{"price": price, "size": size} for price, size in json.loads(text or "[]")]

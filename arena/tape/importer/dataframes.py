"""Parquet that another program wrote, as a table of text that is then read like a CSV."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from arena.tape.parquet import DAMAGE, damaged, open_parquet
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import BATCH, BATCH_TEXT, Choose, Rows

BUFFER = 1 << 20


def read_dataframe(source: str | bytes, choose: Choose, name: str) -> Iterator[Rows]:
    header = open_parquet(source, name).schema_arrow.names
    chosen = choose(header)
    if twice := [theirs for theirs in chosen.values() if header.count(theirs) > 1]:
        raise InputError(f"{name}: two columns are called {twice[0]}.")
    done, style = 0, None
    try:
        for batch in record_batches(source, list(dict.fromkeys(chosen.values())), name):
            columns = {ours: texts(batch[theirs]) for ours, theirs in chosen.items()}
            style = style or cells.Style.of(chain.from_iterable(columns.values()))
            places = range(done + 1, done + 1 + len(batch))
            yield Rows(name, places, columns, style, chosen, "row")
            done += len(batch)
    except DAMAGE as error:
        raise damaged(name, error) from error


def record_batches(
    source: str | bytes, columns: Sequence[str], name: str, groups: Sequence[int] | None = None
) -> Iterator[pa.RecordBatch]:
    """These columns of these row groups, in batches that stay small however long the cells are."""
    metadata = open_parquet(source, name).metadata
    for number in range(metadata.num_row_groups) if groups is None else groups:
        group = metadata.row_group(number)
        chunks = [
            chunk
            for chunk in map(group.column, range(group.num_columns))
            if chunk.path_in_schema in columns or chunk.path_in_schema.split(".")[0] in columns
        ]
        # A text that is stored once for many rows is also read once.
        shared = [
            chunk.path_in_schema
            for chunk in chunks
            if chunk.has_dictionary_page
            and chunk.path_in_schema in columns
            and not any(encoding.startswith("DELTA") for encoding in chunk.encodings)
        ]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        rows = max(1, min(BATCH, group.num_rows * BATCH_TEXT // (size + 1)))
        with pq.ParquetFile(
            pa.BufferReader(source) if isinstance(source, bytes) else source,
            metadata=metadata,
            read_dictionary=shared,
            buffer_size=BUFFER,
            pre_buffer=False,
            page_checksum_verification=True,
        ) as file:
            yield from filter(len, file.iter_batches(rows, [number], columns, use_threads=False))


def texts(column: pa.Array) -> list[str]:
    """Each cell as a CSV would hold it, with every digit of a number."""
    if pa.types.is_nested(column.type):
        values = column.to_pylist()
        return ["" if each is None else json.dumps(each, default=str) for each in values]
    if pa.types.is_null(column.type):
        return [""] * len(column)
    encoded = column.dictionary_encode()
    distinct = [*_distinct_texts(encoded.dictionary), ""]
    places = encoded.indices.cast(pa.int64()).fill_null(len(distinct) - 1)
    return [distinct[place] for place in places.to_pylist()]


def _distinct_texts(values: pa.Array) -> list[str]:
    if pa.types.is_floating(values.type) or pa.types.is_boolean(values.type):
        numbers = values.cast(pa.float64()).to_pylist()
        return [f"{each:.0f}" if each.is_integer() else repr(each) for each in numbers]
    if pa.types.is_timestamp(values.type):
        offset = "Z" if values.type.tz else ""  # one with a zone is stored in UTC
        moments = values.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return [each + offset for each in moments.to_pylist()]
    return [each or "" for each in values.cast(pa.string()).to_pylist()]

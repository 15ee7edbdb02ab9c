"""The tape file: one Parquet table, with the tape's span and markets in its footer."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import IO, Any, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arena.tape import raw
from arena.tape.block import MAX_DAYS, MAX_MARKETS, MAX_ROWS, UNRESOLVED, Block, MarketInfo
from arena.tape.columns import SCHEMA, to_block, to_table
from arena.tape.cutting import cut, gather
from arena.tape.origin import Origin
from seasons.rules import DAY
from zorlek.errors import InputError
from zorlek.text import printable

VERSION = 2
FOOTER_KEY = b"zorlek.tape"
MAGIC = b"PAR1"
DAMAGE = (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError)

T = TypeVar("T")


def write(
    file: IO[bytes], blocks: Iterable[Block], markets: Mapping[str, MarketInfo], origin: Origin
) -> int:
    """Write one or more consecutive blocks, and return how many rows they had."""
    spans, rows = [], 0
    with pq.ParquetWriter(
        file,
        SCHEMA,
        compression="zstd",
        use_dictionary=SCHEMA.names[1:],
        column_encoding={"ts": "DELTA_BINARY_PACKED"},
        write_statistics=["ts"],
        write_page_checksum=True,
    ) as writer:
        for block in gather(cut(blocks)):
            writer.write_table(to_table(block, list(markets)), row_group_size=MAX_ROWS)
            spans.append((block.first_ts, block.last_ts))
            rows += len(block)
        footer = {
            "version": VERSION,
            "first_ts": spans[0][0],
            "group_ends": [last for _, last in spans],
            **asdict(origin),
            "markets": [{"id": name, **info._asdict()} for name, info in markets.items()],
        }
        writer.add_key_value_metadata({FOOTER_KEY: json.dumps(footer)})
    return rows


@dataclass(frozen=True)
class ParquetTape:
    """Reads one row group at a time, so memory does not grow with the tape's length."""

    file: pq.ParquetFile
    name: str
    first_ts: int
    group_ends: list[int]
    markets: Mapping[str, MarketInfo]
    origin: Origin

    @classmethod
    def of(cls, file: pq.ParquetFile, name: str) -> Self:
        try:
            footer = json.loads(file.metadata.metadata[FOOTER_KEY])
            if footer["version"] > VERSION:
                raise InputError(f"{name} is in a newer tape format. Upgrade Zorlek to read it.")
            markets = {raw.market_id(each["id"]): _info(each) for each in footer["markets"]}
            first_ts, ends = int(footer["first_ts"]), [int(ts) for ts in footer["group_ends"]]
            tape = cls(file, name, first_ts, ends, markets, _origin(footer))
            if not tape._matches_footer():
                raise ValueError("its footer does not describe it")
        except DAMAGE as error:
            raise damaged(name, error) from error
        return tape

    @property
    def last_ts(self) -> int:
        return self.group_ends[-1]

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        return cut(self._groups(self.first_ts if since is None else since), since)

    def _groups(self, since: int) -> Iterator[Block]:
        numbers = {name: number for number, name in enumerate(self.markets)}
        resolved_at = np.full(len(numbers), self.last_ts)
        first_ts = self.first_ts
        for group, last_ts in enumerate(self.group_ends):
            if last_ts >= since:
                try:
                    table = self.file.read_row_group(group, use_threads=False)
                    block = to_block(table, numbers, first_ts, last_ts)
                    paid = np.flatnonzero(block.payout != UNRESOLVED)
                    np.minimum.at(resolved_at, block.market[paid], block.ts[paid])
                    if (block.ts > resolved_at.take(block.market)).any():
                        raise ValueError("a market has rows after its payout")
                except DAMAGE as error:
                    raise damaged(self.name, error) from error
                yield block
            first_ts = last_ts + 1

    def _matches_footer(self) -> bool:
        groups = range(self.file.num_row_groups)
        return (
            self.file.schema_arrow.equals(SCHEMA)
            and len(self.group_ends) == len(groups)
            and all(self.file.metadata.row_group(group).num_rows <= MAX_ROWS for group in groups)
            and self.group_ends == sorted(set(self.group_ends))
            and 0 <= self.first_ts <= self.group_ends[0]
            and self.last_ts < min(raw.MAX_TS, self.first_ts + MAX_DAYS * DAY)
            and len(self.markets) <= MAX_MARKETS
            and list(self.markets) == sorted(self.markets)
        )


def open_parquet(source: str | bytes | IO[bytes], name: str) -> pq.ParquetFile:
    """A path, the file's bytes or an open file."""
    try:
        readable = pa.BufferReader(source) if isinstance(source, bytes) else source
        return pq.ParquetFile(readable, pre_buffer=False, page_checksum_verification=True)
    except DAMAGE as error:
        raise damaged(name, error) from error


def has_footer(file: pq.ParquetFile) -> bool:
    """A copy saved by another program loses the footer or has it in its Arrow schema as well."""
    metadata = file.metadata.metadata or {}
    schema = base64.b64decode(metadata.get(b"ARROW:schema", b""))
    return FOOTER_KEY in metadata and FOOTER_KEY not in schema


def damaged(name: str, error: Exception) -> InputError:
    detail = printable(str(error)[:120], "")
    return InputError(f"{name} is a damaged or incomplete tape ({detail.rstrip('.')}).")


def _info(market: dict[str, Any]) -> MarketInfo:
    """Format 1 has no event, exclusivity or tick size."""
    tick_size = _optional(float, market.get("tick_size"))
    if tick_size is not None and not 0 < tick_size < 1:
        raise ValueError("a tick size is not between 0 and 1")
    return MarketInfo(
        str(market["question"]),
        tuple(map(str, market["outcomes"])),
        _optional(int, market["end_ts"]),
        _optional(str, market.get("event")),
        _optional(bool, market.get("exclusive")),
        tick_size,
    )


def _origin(footer: dict[str, Any]) -> Origin:
    """Format 1 says only whether the tape is simulated."""
    return Origin(
        bool(footer["simulated"]),
        printable(str(footer.get("source", ""))),
        tuple(printable(str(name)) for name in footer.get("filled_in", ())),
        _optional(float, footer.get("spread")),
    )


def _optional(kind: Callable[[Any], T], value: object) -> T | None:
    return None if value is None else kind(value)

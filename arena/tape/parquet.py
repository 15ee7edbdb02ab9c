"""The tape file: one Parquet table, with the tape's span, markets and signals in its footer.

Also converts a block to and from that table, whose columns the CSV shares.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import IO, Any, NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from arena.tape import raw
from arena.tape.block import (
    GRID,
    MAX_DAYS,
    MAX_FEE_RATE,
    MAX_MARKETS,
    MAX_ROWS,
    MAX_STEP,
    UNRESOLVED,
    Block,
    MarketInfo,
    Origin,
    TapeSource,
    signals_within,
)
from arena.tape.cleaner import has_midpoint
from arena.tape.raw import MAX_SIZE, VALUES
from arena.tape.signals import MAX_SIGNALS, NO_SIGNALS, Signals, from_table
from arena.tape.slices import cut, gather
from seasons.rules import DAY, ONE
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable

VERSION = 3
FOOTER_KEY = b"zorlek.tape"
SIGNALS_KEY = b"zorlek.signals"
# pandas drops a footer's other keys, but keeps this one as a frame's `attrs` and saves it again.
ATTRS_KEY = b"PANDAS_ATTRS"
ATTR = "zorlek"
MAX_DESCRIPTION = 100_000_000  # bytes, once unpacked
MAGIC = b"PAR1"
DAMAGE = (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError)

T = TypeVar("T")

SCHEMA = pa.schema(
    [
        pa.field("ts", pa.int64(), nullable=False),
        pa.field("market_id", pa.dictionary(pa.int32(), pa.string()), nullable=False),
        pa.field("mid", pa.float64(), nullable=False),
        *(pa.field(name, pa.float64()) for name in VALUES),
    ]
)


def write_whole(file: IO[bytes], tape: TapeSource) -> int:
    """Returns how many rows it has."""
    return write(
        file, tape.blocks(), tape.markets, tape.origin, tape.step, tape.signals, attrs=True
    )


def write(
    file: IO[bytes],
    blocks: Iterable[Block],
    markets: Mapping[str, MarketInfo],
    origin: Origin,
    step: int = 1,
    signals: Signals = NO_SIGNALS,
    attrs: bool = False,
) -> int:
    """Write one or more consecutive blocks, and return how many rows they had.

    `attrs` repeats the footer where pandas will keep it, for a file that users may open.
    """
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
        } | _footer(markets, origin, step)
        writer.add_key_value_metadata({FOOTER_KEY: json.dumps(footer)})
        if signals:
            writer.add_key_value_metadata({SIGNALS_KEY: pack_signals(signals)})
        if attrs:
            about = Description(markets, origin, step, signals)
            # Readers look in the Arrow schema. It is set last, since a recording's markets grow.
            schema = SCHEMA.with_metadata({ATTRS_KEY: json.dumps(about.attrs())})
            writer.add_key_value_metadata({b"ARROW:schema": base64.b64encode(schema.serialize())})
    return rows


def _footer(markets: Mapping[str, MarketInfo], origin: Origin, step: int) -> dict[str, Any]:
    listed = [{"id": name, **info._asdict()} for name, info in markets.items()]
    return {"step": step, **asdict(origin), "markets": listed}


class Description(NamedTuple):
    """All of a tape but its rows, in the form in which it travels with a data frame."""

    markets: Mapping[str, MarketInfo]
    origin: Origin
    step: int
    signals: Signals

    def attrs(self) -> dict[str, str]:
        footer = _footer(self.markets, self.origin, self.step)
        if self.signals:
            footer["signals"] = pack_signals(self.signals).decode()
        return {ATTR: base64.b64encode(zlib.compress(json.dumps(footer).encode())).decode()}

    @classmethod
    def carried_by(cls, file: pq.ParquetFile, name: str) -> Self | None:
        try:
            attrs = json.loads((file.metadata.metadata or {}).get(ATTRS_KEY, "{}"))
            if ATTR not in attrs:
                return None
            packed = base64.b64decode(attrs[ATTR])
            footer = json.loads(zlib.decompressobj().decompress(packed, MAX_DESCRIPTION))
            markets = {str(each["id"]): _info(each) for each in footer["markets"]}
            signals = unpack_signals(footer["signals"]) if "signals" in footer else NO_SIGNALS
            if not 1 <= (step := int(footer["step"])) <= MAX_STEP:
                raise ValueError("its step is out of range")
            return cls(markets, _origin(footer), step, signals)
        except (*DAMAGE, zlib.error) as error:
            raise damaged(name, error) from error


def pack_signals(signals: Signals) -> bytes:
    """A Parquet file of their own, in base64, since other programs read a footer as text."""
    file = pa.BufferOutputStream()
    pq.write_table(signals.to_table(), file, compression="zstd", write_page_checksum=True)
    return base64.b64encode(file.getvalue())


def unpack_signals(packed: bytes) -> Signals:
    data = pa.BufferReader(base64.b64decode(packed))
    file = pq.ParquetFile(data, page_checksum_verification=True)
    if file.metadata.num_rows > MAX_SIGNALS:
        raise ValueError("it has too many signals")
    return from_table(file.read(use_threads=False))


@dataclass(frozen=True)
class ParquetTape:
    """Reads one row group at a time, so memory does not grow with the tape's length."""

    file: pq.ParquetFile
    name: str
    first_ts: int
    group_ends: list[int]
    markets: Mapping[str, MarketInfo]
    origin: Origin
    step: int
    signals: Signals

    @classmethod
    def of(cls, file: pq.ParquetFile, name: str) -> Self:
        try:
            footer = json.loads(file.metadata.metadata[FOOTER_KEY])
            if footer["version"] > VERSION:
                raise InputError(f"{name} is in a newer tape format. Upgrade Zorlek to read it.")
            markets = {raw.market_id(each["id"]): _info(each) for each in footer["markets"]}
            first_ts, ends = int(footer["first_ts"]), [int(ts) for ts in footer["group_ends"]]
            packed = file.metadata.metadata.get(SIGNALS_KEY)
            signals = unpack_signals(packed) if packed else NO_SIGNALS
            step = int(footer.get("step", 1))
            tape = cls(file, name, first_ts, ends, markets, _origin(footer), step, signals)
            if not tape._matches_footer():
                raise ValueError("its footer does not describe it")
        except DAMAGE as error:
            raise damaged(name, error) from error
        return replace(tape, signals=signals_within(tape, signals)) if signals else tape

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
            and 1 <= self.step <= MAX_STEP
        )


def read(source: str | bytes | IO[bytes], name: str) -> ParquetTape:
    """A file that `write` made."""
    return ParquetTape.of(open_parquet(source, name), name)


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


def is_bare_copy(file: pq.ParquetFile) -> bool:
    """Whether it has a tape file's columns and no footer, as `polars.read_parquet` leaves it.

    The tables that Zorlek gives out have their facts in columns, and their ids as plain strings.
    """
    types = {column.name: column.type for column in file.schema_arrow}
    return (
        types.keys() >= set(SCHEMA.names)
        and "step" not in types
        and pa.types.is_dictionary(types["market_id"])
        and not has_footer(file)
    )


def damaged(name: str, error: Exception) -> InputError:
    detail = printable(str(error)[:120], "")
    return InputError(f"{name} is a damaged or incomplete tape ({detail.rstrip('.')}).")


def _info(market: dict[str, Any]) -> MarketInfo:
    """Format 1 has no event, exclusivity or tick size, and format 2 no series or fee rate."""
    tick_size = _optional(float, market.get("tick_size"))
    if tick_size is not None and not 0 < tick_size < 1:
        raise ValueError("a tick size is not between 0 and 1")
    fee_rate = _optional(float, market.get("fee_rate"))
    if fee_rate is not None and not 0 <= fee_rate <= MAX_FEE_RATE:
        raise ValueError(f"a fee rate is not from 0 to {MAX_FEE_RATE}")
    return MarketInfo(
        str(market["question"]),
        tuple(map(str, market["outcomes"])),
        _optional(int, market["end_ts"]),
        _optional(str, market.get("event")),
        _optional(bool, market.get("exclusive")),
        tick_size,
        _optional(str, market.get("series")),
        fee_rate,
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


def to_table(block: Block, ids: Sequence[str]) -> pa.Table:
    """Prices are in dollars, `mid` is the mark, and whatever is missing or unknown is null."""
    no_bid, no_ask, no_trade = block.bid == 0, block.ask == ONE, np.isnan(block.last)
    numbers, places = np.unique(block.market, return_inverse=True)
    present = pa.array([ids[number] for number in numbers.tolist()], pa.string())
    columns = [
        pa.array(block.ts),
        pa.DictionaryArray.from_arrays(places.astype(np.int32), present),
        pa.array(block.mark / ONE),
        pa.array(block.bid / ONE, mask=no_bid),
        pa.array(block.ask / ONE, mask=no_ask),
        pa.array(block.last, mask=no_trade),
        pa.array(block.size, mask=no_trade),
        pa.array(block.bid_size, mask=no_bid | np.isinf(block.bid_size)),
        pa.array(block.ask_size, mask=no_ask | np.isinf(block.ask_size)),
        pa.array(block.payout / ONE, mask=block.payout == UNRESOLVED),
    ]
    return pa.Table.from_arrays(columns, schema=SCHEMA)


def to_block(table: pa.Table, numbers: dict[str, int], first_ts: int, last_ts: int) -> Block:
    """The reverse of `to_table`. Raises ValueError for rows that it could not have written."""
    ids = table["market_id"].combine_chunks()
    known = np.array([numbers[name] for name in ids.dictionary.to_pylist()], np.uint16)
    bid, ask = _millionths(table["bid"], 0), _millionths(table["ask"], 1)
    bid_size, ask_size = _floats(table["bid_size"], np.inf), _floats(table["ask_size"], np.inf)
    block = Block(
        first_ts,
        last_ts,
        ts=_values(table["ts"].combine_chunks(), np.int64),
        market=known.take(_values(ids.indices, np.int32)),
        mark=_millionths(table["mid"], 0),
        bid=bid,
        ask=ask,
        last=_floats(table["last"], np.nan),
        size=_floats(table["size"], 0),
        bid_size=np.where(bid == 0, 0.0, bid_size),
        ask_size=np.where(ask == ONE, 0.0, ask_size),
        payout=_millionths(table["payout"], UNRESOLVED / ONE),
    )
    if len(block) and not _is_valid(block):
        raise ValueError("its rows break the tape's rules")
    return block


def _floats(column: pa.ChunkedArray, empty: float) -> NDArray[np.float64]:
    if column.null_count == len(column):
        return np.full(len(column), empty, np.float64)
    array = column.combine_chunks()
    values = _values(array, np.float64)
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return np.where(valid[array.offset :][: len(array)], values, empty)


def _values(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """As `to_numpy`, which imports pandas where that is installed. A null's value is arbitrary."""
    values = np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))
    return values[array.offset :]


def _millionths(column: pa.ChunkedArray, empty: float) -> NDArray[np.int32]:
    scaled = _floats(column, empty) * ONE
    with np.errstate(invalid="ignore"):
        return np.rint(scaled, out=scaled).astype(np.int32)


def _is_valid(block: Block) -> bool:
    """Whether the rows keep the invariants of `Block` that one block can show."""
    bid, ask, mark = block.bid, block.ask, block.mark
    place = (block.ts << 16) | block.market
    paid = np.flatnonzero(block.payout != UNRESOLVED)
    depths = (block.bid_size, block.ask_size)
    return bool(
        block.first_ts <= block.ts.min()
        and block.ts.max() <= block.last_ts
        and (place[1:] > place[:-1]).all()
        and ((bid >= 0) & (bid <= mark) & (mark <= ask) & (ask <= ONE) & (bid < ask)).all()
        and ((bid // GRID * GRID == bid) & (ask // GRID * GRID == ask)).all()
        and not (has_midpoint(bid, ask) & (bid + ask != 2 * mark)).any()
        and not ((block.last < 0) | (block.last > 1)).any()
        and 0 <= block.size.min() <= block.size.max() <= MAX_SIZE
        and all(depth.min() >= 0 for depth in depths)
        and not (block.payout[paid] % GRID).any()
        and ((mark[paid] == block.payout[paid]) & (ask[paid] - bid[paid] == ONE)).all()
    )

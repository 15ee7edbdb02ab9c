"""A block as the table that builders see, in Parquet and CSV alike, and back."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arena.tape.block import GRID, UNRESOLVED, Block
from arena.tape.cleaning import has_midpoint
from arena.tape.raw import MAX_SIZE, VALUES
from seasons.rules import ONE

SCHEMA = pa.schema(
    [
        pa.field("ts", pa.int64(), nullable=False),
        pa.field("market_id", pa.dictionary(pa.int32(), pa.string()), nullable=False),
        pa.field("mid", pa.float64(), nullable=False),
        *(pa.field(name, pa.float64()) for name in VALUES),
    ]
)


def to_table(block: Block, ids: Sequence[str]) -> pa.Table:
    """Prices are in dollars, `mid` is the mark, and whatever is missing or unknown is null."""
    no_bid, no_ask, no_trade = block.bid == 0, block.ask == ONE, np.isnan(block.last)
    columns = [
        pa.array(block.ts),
        pa.DictionaryArray.from_arrays(block.market.astype(np.int32), pa.array(ids, pa.string())),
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
        ts=table["ts"].to_numpy(),
        market=known.take(ids.indices.to_numpy()),
        mark=_millionths(table["mid"], 0),
        bid=bid,
        ask=ask,
        last=table["last"].to_numpy(),
        size=_floats(table["size"], 0),
        bid_size=np.where(bid == 0, 0.0, bid_size),
        ask_size=np.where(ask == ONE, 0.0, ask_size),
        payout=_millionths(table["payout"], UNRESOLVED / ONE),
    )
    if len(block) and not _sound(block):
        raise ValueError("its rows break the tape's rules")
    return block


def _floats(column: pa.ChunkedArray, empty: float) -> NDArray[np.float64]:
    if column.null_count == len(column):
        return np.full(len(column), empty, np.float64)
    values: NDArray[np.float64] = column.to_numpy()
    return np.where(np.isnan(values), empty, values) if column.null_count else values


def _millionths(column: pa.ChunkedArray, empty: float) -> NDArray[np.int32]:
    scaled = _floats(column, empty) * ONE
    with np.errstate(invalid="ignore"):
        return np.rint(scaled, out=scaled).astype(np.int32)


def _sound(block: Block) -> bool:
    """Whether the engine can rely on these rows, as far as one block shows."""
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

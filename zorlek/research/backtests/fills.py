"""A backtest's fills beside the marks around them: where its PnL came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from arena.engine.trading.account import Fill
from arena.tape.block import TapeSource
from arena.tape.coverage import is_quoted
from arena.tape.slices import take, until
from seasons.rules import DAY, HOUR, MINUTE, ONE
from zorlek.lib import spreadsheet

HORIZONS = {"1 minute": MINUTE, "10 minutes": 10 * MINUTE, "1 hour": HOUR, "1 day": DAY}
ROLES = ("maker", "taker", "peer")

_ENOUGH_GAPS = 10_000  # to estimate the time between prices
_AMOUNTS = ("price", "fee", "mid")
_INTEGERS = ("ts", "size", "price", "fee")
SCHEMA = pa.schema(
    (name, pa.int64() if name in _INTEGERS else pa.string()) for name in Fill._fields
)

IntArray = NDArray[np.int64]


class Markout(NamedTuple):
    """For one role's fills, in dollars a share. Above 0 is in the bot's favour."""

    role: str
    fills: int
    shares: int
    spread: float  # how much better than the mark the price was
    moves: dict[str, float | None]  # how the mark moved after each horizon; None if not measurable


@dataclass(frozen=True)
class Attribution:
    """In dollars. PnL = spread - fees + drift."""

    spread: float = 0  # earned by trading better than the mark
    fees: float = 0
    drift: float = 0  # earned by the marks moving while shares were held
    markouts: list[Markout] | None = None  # sweeps and stress tests keep no fills to measure

    @classmethod
    def of(cls, pnl: int, spread: int, fees: int) -> Self:
        """From amounts in millionths."""
        return cls(spread / ONE, fees / ONE, (pnl - spread + fees) / ONE)

    def to_json(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"spread": self.spread, "fees": self.fees, "drift": self.drift}
        if self.markouts is not None:
            parts["markouts"] = [each._asdict() for each in self.markouts]
        return parts


def batch_of(fills: Sequence[Fill]) -> pa.RecordBatch:
    columns = [list(column) for column in zip(*fills, strict=True)]
    columns[-1] = [key and key.encode(errors="replace").decode() for key in columns[-1]]
    return pa.record_batch(columns, schema=SCHEMA)


def with_mids(fills: pa.Table, tape: TapeSource) -> pa.Table:
    """Adds `mid`: the mark of each fill's own outcome in its second. All in millionths."""
    return fills.append_column("mid", pa.array(_marks_after(fills, tape, [0])[0]))


def in_dollars(fills: pa.Table) -> pa.Table:
    for name in _AMOUNTS:
        place = fills.column_names.index(name)
        fills = fills.set_column(place, name, pa.array(fills[name].to_numpy() / ONE))
    return fills


def rows_of(fills: pa.Table) -> Iterator[dict[str, Any]]:
    return (fill for batch in fills.to_batches(10_000) for fill in batch.to_pylist())


def fills_csv(fills: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    """For `--fills` and a run's download. The fills' amounts are in millionths."""
    rows = (
        [spreadsheet.units(fill[name]) if name in _AMOUNTS else fill[name] for name in columns]
        for fill in fills
    )
    return spreadsheet.lines(columns, rows)


def markouts(fills: pa.Table, tape: TapeSource, last_ts: int) -> list[Markout]:
    """`fills` has its mids, and `last_ts` is the second that the run reached."""
    ts, size, price, mid = (fills[name].to_numpy() for name in ("ts", "size", "price", "mid"))
    bought = np.where(_equals(fills, "side", "buy"), size, -size)
    later = _marks_after(fills, tape, list(HORIZONS.values()))
    spacing = _spacing(tape, last_ts) if len(ts) else 0

    def per_share(chosen: NDArray[np.bool_], gain: IntArray) -> float | None:
        weights = size[chosen]
        return float((bought * gain)[chosen].sum() / weights.sum() / ONE) if len(weights) else None

    found = []
    for role in ROLES:
        if (own := _equals(fills, "role", role)).any():
            moves = {
                name: per_share(own & (ts + seconds <= last_ts) & (seconds >= spacing), marks - mid)
                for (name, seconds), marks in zip(HORIZONS.items(), later, strict=True)
            }
            counts = int(own.sum()), int(size[own].sum())
            found.append(Markout(role, *counts, per_share(own, mid - price) or 0.0, moves))
    return found


def _spacing(tape: TapeSource, last_ts: int) -> float:
    """The shortest usual time between a market's prices. A shorter markout would read 0."""
    gaps = [np.zeros(0, np.int64)]
    for block in until(tape.blocks(), last_ts):
        rows = take(block, is_quoted(block))
        order = np.argsort(rows.market, kind="stable")
        gaps.append(np.diff(rows.ts[order])[np.diff(rows.market[order]) == 0])
        if sum(map(len, gaps)) >= _ENOUGH_GAPS:
            break
    every = np.concatenate(gaps)
    # A low quantile, since a quiet market has long gaps however closely it is recorded.
    return max(tape.step, float(np.quantile(every, 0.05)) if len(every) else DAY)


def _equals(fills: pa.Table, name: str, value: str) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(fills[name], value).to_numpy(), bool)


def _marks_after(fills: pa.Table, tape: TapeSource, delays: list[int]) -> IntArray:
    """For each delay, the mark of each fill's outcome that many seconds after it."""
    ts = fills["ts"].to_numpy()
    market = pc.index_in(fills["market_id"], pa.array(list(tape.markets))).to_numpy()
    marks = np.zeros((len(delays), len(ts)), np.int64)
    last_marks = np.zeros(len(tape.markets), np.int64)
    for block in until(tape.blocks(), int(ts[-1]) + max(delays)) if len(ts) else ():
        # A block lies within one day, so these keys order its rows by market and then by time.
        order = np.argsort(block.market, kind="stable")
        keys = np.append(-1, (block.market.astype(np.int64) * DAY + block.ts % DAY)[order])
        rows = np.concatenate([[0], block.mark[order]])
        for found, delay in zip(marks, delays, strict=True):
            due = slice(*ts.searchsorted([block.first_ts - delay, block.last_ts + 1 - delay]))
            numbers = market[due].astype(np.int64)
            row = keys.searchsorted(numbers * DAY + (ts[due] + delay) % DAY, "right") - 1
            found[due] = np.where(keys[row] // DAY == numbers, rows[row], last_marks[numbers])
        last_marks[block.market] = block.mark
    return np.where(_equals(fills, "outcome", "yes"), marks, ONE - marks)

"""A run summarised for its charts and tables, built block by block.

Every fill is stated in YES terms: buying NO at p is selling YES at 1 - p. Merges and payouts then
move no value, so the fills and the marks alone give the equity. Markets go by their number in the
tape. Their price histories are the tape's, and are not repeated here.
"""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np

from arena.engine.journal import Record
from arena.tape.block import UNRESOLVED, Block, MarketInfo, TapeSource
from arena.tape.slices import take
from seasons.rules import DAY, ONE
from zorlek.reports.fills import COLUMNS, fills_in
from zorlek.reports.histories import PriceHistory, add_prices
from zorlek.reports.periods import Periods

LATEST_FILLS = 500
DETAILED_MARKETS = 20


class MarketTotals(NamedTuple):
    fills: int = 0
    fees: int = 0
    pnl: int = 0  # after fees
    first_fill_ts: int = 0
    last_fill_ts: int = 0


@dataclass
class ChartData:
    first_ts: int
    last_ts: int
    through_ts: int
    gains: Periods  # changes in equity
    opening_pnl: int = 0  # made before `first_ts`
    # Earned by trading better than the mark. The engine's ledger has no total for one day, and
    # none at all after an old checkpoint.
    spread: int = 0
    markets: dict[int, MarketTotals] = field(default_factory=dict)  # those traded or held
    marks: dict[int, int] = field(default_factory=dict)  # of the open markets
    positions: dict[int, int] = field(default_factory=dict)  # YES less NO shares
    midnights: dict[int, dict[int, int]] = field(default_factory=dict)  # positions, by midnight
    trades: dict[int, Periods] = field(default_factory=dict)  # of the detailed markets
    # Only in one day's data, which draws the detailed markets more finely than the tape's cache.
    prices: dict[int, PriceHistory] | None = None
    fills: list[list[Any]] = field(default_factory=list)

    @classmethod
    def of(cls, tape: TapeSource) -> Self:
        return cls(tape.first_ts, tape.last_ts, tape.first_ts - 1, Periods(tape.first_ts))

    def day(self, midnight: int, marks: Mapping[int, int]) -> "ChartData":
        """Empty data for a day that this has reached, given the open markets' marks before it."""
        first_ts, last_ts = max(midnight, self.first_ts), min(midnight + DAY - 1, self.last_ts)
        day = ChartData(first_ts, last_ts, first_ts - 1, Periods(first_ts), marks=dict(marks))
        day.opening_pnl = int(self.gains.totals_at(first_ts - 1))
        day.positions = dict(self.midnights.get(midnight, {}))
        day.prices = {
            number: PriceHistory(first_ts - 1, rows=[[first_ts - 1, mark]], mark=mark)
            for number, mark in marks.items()
            if number < DETAILED_MARKETS
        }
        return day

    def grow(
        self, tape: TapeSource, journal: Iterable[bytes], until: int, *, all_trades: bool = False
    ) -> Iterator[None]:
        """Extend the data to second `until`. The caller may stop and store it at any yield.

        Trades are kept by period for a fixed tape's first markets, whose fills span the whole
        journal. A short market's are quick to read from the journal again.
        """
        until, since = min(until, self.last_ts), self.through_ts + 1
        if since > until:
            return
        numbers: dict[str, int] = {}
        facts: list[MarketInfo] = []
        fills = (fill for fill in fills_in(journal) if fill["ts"] >= since)
        fill = next(fills, None)
        for block in tape.blocks(since):
            if len(facts) < len(tape.markets):
                numbers = {name: number for number, name in enumerate(tape.markets)}
                facts = list(tape.markets.values())
            self.through_ts, due = min(block.last_ts, until), []
            while fill and fill["ts"] <= self.through_ts:
                due.append(fill | {"number": numbers[fill["market_id"]]})
                fill = next(fills, None)
            self._add_block(block.between(block.first_ts, self.through_ts), due, facts)
            for number, own in groupby(sorted(due, key=_number), _number):
                is_detailed = number < DETAILED_MARKETS and not facts[number].series
                self._add_fills(number, list(own), is_detailed or all_trades)
            self.fills += ([each[name] for name in COLUMNS] for each in due[-LATEST_FILLS:])
            del self.fills[:-LATEST_FILLS]
            if self.through_ts == until:
                return
            yield

    def to_bytes(self) -> bytes:
        return gzip.compress(
            json.dumps(self, default=vars, separators=(",", ":")).encode(), 4, mtime=0
        )

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        data = json.loads(gzip.decompress(stored))

        def numbered(mapping: Mapping[str, Any], build: Any = int) -> dict[int, Any]:
            return {int(key): build(value) for key, value in mapping.items()}

        data["gains"] = Periods(**data["gains"])
        data["markets"] = numbered(data["markets"], MarketTotals._make)
        data["marks"], data["positions"] = numbered(data["marks"]), numbered(data["positions"])
        data["midnights"] = numbered(data["midnights"], numbered)
        data["trades"] = numbered(data["trades"], lambda fields: Periods(**fields))
        if data["prices"] is not None:
            data["prices"] = numbered(data["prices"], lambda fields: PriceHistory(**fields))
        return cls(**data)

    def _add_block(self, block: Block, fills: list[Record], facts: Sequence[MarketInfo]) -> None:
        if block.first_ts % DAY == 0:
            self.midnights[block.first_ts] = dict(self.positions)
        if involved := sorted({*self.positions, *map(_number, fills)}):
            self._add_gains(take(block, np.isin(block.market, involved)), fills, involved)
        if self.prices is not None:
            add_prices(self.prices, take(block, block.market < DETAILED_MARKETS), facts)
        self.marks.update(zip(block.market.tolist(), block.mark.tolist(), strict=True))
        for number in block.market[block.payout != UNRESOLVED].tolist():
            del self.marks[number]
            self.positions.pop(number, None)

    def _add_gains(self, block: Block, fills: list[Record], involved: list[int]) -> None:
        """The PnL from marks moving while shares are held, and from fills against the mark."""
        opening = [
            (n, block.first_ts - 1, self.marks.get(n, 0), self.positions.get(n, 0), 0, 0)
            for n in involved
        ]
        rows = np.zeros((len(block), 6), np.int64)
        rows[:, :3] = np.column_stack([block.market, block.ts, block.mark])
        traded = [(f["number"], f["ts"], -1, *in_yes_terms(f), f["fee"]) for f in fills]
        table = np.vstack([opening, rows, np.array(traded, np.int64).reshape(-1, 6)])
        # The sort is stable, so a fill follows the row of its own second.
        market, ts, mark, shares, price, fee = table[np.lexsort((table[:, 1], table[:, 0]))].T
        is_fill, starts = mark < 0, market.searchsorted(involved)
        mark = mark[np.maximum.accumulate(np.where(is_fill, 0, np.arange(len(mark))))]
        held = shares.cumsum() - shares
        held -= np.repeat(held[starts], np.diff(starts, append=len(held)))
        spread = is_fill * shares * (mark - price)
        gain = held * np.diff(mark, prepend=0) + spread - fee

        self.spread += int(spread.sum())
        changes = np.flatnonzero(gain)
        changes = changes[np.argsort(ts[changes])]
        self.gains.add(ts[changes], gain[changes])
        gained, positions = (np.add.reduceat(each, starts).tolist() for each in (gain, shares))
        for number, pnl in zip(involved, gained, strict=True):
            totals = self.markets.get(number, MarketTotals())
            self.markets[number] = totals._replace(pnl=totals.pnl + pnl)
        self.positions = {n: size for n, size in zip(involved, positions, strict=True) if size}

    def _add_fills(self, number: int, fills: list[Record], keep_trades: bool) -> None:
        totals = self.markets[number]
        self.markets[number] = totals._replace(
            fills=totals.fills + len(fills),
            fees=totals.fees + sum(fill["fee"] for fill in fills),
            first_fill_ts=totals.first_fill_ts or fills[0]["ts"],
            last_fill_ts=fills[-1]["ts"],
        )
        if keep_trades:
            add_trades(self.trades.setdefault(number, Periods(fills[0]["ts"])), fills)


def add_trades(trades: Periods, fills: Sequence[Record]) -> None:
    """The columns are shares bought, what was paid, shares sold, and what was received."""
    shares, price = np.array([in_yes_terms(fill) for fill in fills], np.int64).reshape(-1, 2).T
    bought, sold = np.maximum(shares, 0), np.maximum(-shares, 0)
    trades.add([fill["ts"] for fill in fills], bought, bought * price, sold, sold * price)


def in_yes_terms(fill: Record) -> tuple[int, int]:
    """The YES shares gained, and their price."""
    shares = fill["size"] if fill["side"] == "buy" else -fill["size"]
    return (shares, fill["price"]) if fill["outcome"] == "yes" else (-shares, ONE - fill["price"])


_number = itemgetter("number")

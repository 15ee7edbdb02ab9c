"""A small tape held whole in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena.tape import raw
from arena.tape.block import Block, MarketInfo, Origin, signals_within
from arena.tape.cleaner import Cleaner
from arena.tape.signals import NO_SIGNALS, Signal, Signals, signals_of
from arena.tape.slices import cut


@dataclass(frozen=True)
class MemoryTape:
    block: Block
    markets: Mapping[str, MarketInfo]
    origin: Origin = Origin()
    step: int = 1
    signals: Signals = NO_SIGNALS

    @property
    def first_ts(self) -> int:
        return self.block.first_ts

    @property
    def last_ts(self) -> int:
        return self.block.last_ts

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        return cut([self.block], since)


def tape_of(
    rows: Iterable[Mapping[str, Any]],
    *,
    first_ts: int | None = None,
    last_ts: int | None = None,
    markets: Mapping[str, MarketInfo] | None = None,
    simulated: bool = False,
    step: int = 1,
    signals: Iterable[Signal] = (),
) -> MemoryTape:
    """A tape from rows with the CSV's column names, of which only `ts` and `market_id` are needed.

    It runs from the first row to the last, unless `first_ts` or `last_ts` make it longer.
    """
    rows = list(rows)
    known = {row["market_id"]: MarketInfo() for row in rows} | dict(markets or {})
    numbers = {name: number for number, name in enumerate(sorted(known))}
    table = np.array(
        [(row["ts"], numbers[row["market_id"]], *_values(row)) for row in rows], raw.RAW
    )
    raw.check(table, lambda position: f"Row {position + 1}")
    table = table[np.argsort(table["ts"], kind="stable")]
    seconds = [int(ts) for ts in (first_ts, last_ts, *table["ts"]) if ts is not None]
    block = Cleaner(len(known)).block(table, min(seconds), max(seconds))
    tape = MemoryTape(block, dict(sorted(known.items())), Origin(simulated), step)
    return replace(tape, signals=signals_within(tape, signals_of(signals)))


def _values(row: Mapping[str, Any]) -> list[float]:
    return [np.nan if row.get(name) in (None, "") else float(row[name]) for name in raw.VALUES]

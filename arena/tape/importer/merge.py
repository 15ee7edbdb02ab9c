"""Several sources as one tape, with the payouts that a resolutions file gives."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.tape import raw
from arena.tape.block import MarketInfo, Origin, TapeSource
from arena.tape.coverage import OUTAGE
from arena.tape.csvfile import unescaped
from arena.tape.importer.layout import usual_columns
from arena.tape.importer.outcomes import NO_WORDS, YES_WORDS, Alias, market_named
from arena.tape.importer.spool import Batch, OnePrice, tape_from
from arena.tape.importer.tabular import read_rows
from arena.tape.parquet import to_table
from seasons.rules import DAY
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import MissingColumns
from zorlek.lib.text import escaped

RESOLUTION_COLUMNS = {
    "market_id": "market_id slug market_slug condition_id market ticker market_ticker",
    "payout": "payout winner winning_outcome result resolution outcome",
    "ts": "ts resolved_at resolved_ts resolution_time settled_at closed_time closed_at timestamp "
    "time date",
}


class Resolution(NamedTuple):
    payout: float
    ts: float  # NaN if the file does not say
    place: str


@dataclass
class Settlement:
    """Adds payouts to rows. The last two fields say what it had to assume or drop."""

    resolutions: Mapping[str, Resolution]
    untimed: list[str] = field(default_factory=list)  # paid just after their last row
    cut_short: list[str] = field(default_factory=list)  # had rows after their payout

    def batches(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        spans: dict[str, tuple[float, float]] = {}
        for batch in batches:
            yield batch
            for market_id, ts in zip(batch.ids, batch.rows()["ts"].tolist(), strict=True):
                first, last = spans.get(market_id, (ts, ts))
                spans[market_id] = min(first, ts), max(last, ts)
        end = max((int(last) for _, last in spans.values()), default=0) + 1
        paid = {name: self._timed(name, *spans[name]) for name in self.resolutions if name in spans}
        if any(each.ts >= end + 1 for each in paid.values()):
            # Nothing was recorded while the tape waits for a payout, so no quote may stand.
            yield Batch(list(spans), {"ts": [end] * len(spans)}, lambda _: "The tape's end")
        if paid:
            payouts, times, places = zip(*paid.values(), strict=True)
            yield Batch(list(paid), {"ts": times, "payout": payouts}, places.__getitem__)

    def _timed(self, market_id: str, first: float, last: float) -> Resolution:
        resolution = self.resolutions[market_id]
        if math.isnan(resolution.ts):
            self.untimed.append(market_id)
            return resolution._replace(ts=int(last) + 1)
        if resolution.ts < int(first):
            raise InputError(f"{resolution.place}: {market_id!r} resolves before its first price.")
        if resolution.ts < int(last):
            self.cut_short.append(market_id)
        return resolution


def read_resolutions(
    path: Path, known: Mapping[str, MarketInfo], aliases: Mapping[str, Alias]
) -> dict[str, Resolution]:
    """What each market's YES share paid, and when. A row with no result is an open market."""
    found: dict[str, Resolution] = {}
    choose = partial(_resolution_columns, path.name)
    for rows in read_rows(path, choose, ("payout", "ts"), path.name):
        times = [math.nan] * len(rows.lines)
        if "ts" in rows.columns:
            times = rows.read("ts", partial(_resolved_at, rows.style))
        ids = rows.read("market_id", lambda text: raw.market_id(unescaped(text)))
        columns = zip(ids, rows.texts("payout"), times, strict=True)
        for position, (name, result, ts) in enumerate(columns):
            market_id, place = market_named(name, aliases), rows.place(position)
            try:
                payout = _payout(result, known.get(market_id, MarketInfo()).outcomes, rows.style)
            except ValueError as error:
                raise InputError(f"{place}: payout {result[:40]!r} {error}.") from error
            if math.isnan(payout):
                continue
            if found.setdefault(market_id, Resolution(payout, ts, place)).payout != payout:
                raise InputError(f"{place}: {market_id[:80]!r} already has another result.")
    return found


def merge(
    tapes: Sequence[TapeSource],
    rows: Iterable[Batch],
    name: str,
    only: Collection[str] = (),
    settlement: Settlement | None = None,
    outage_after: int = OUTAGE,
    one_price: OnePrice | None = None,
) -> TapeSource:
    """One tape of them all, or of the markets `only`. It has no market facts and no origin."""
    tapes = sorted(tapes, key=lambda tape: tape.first_ts)
    batches: Iterable[Batch] = chain(_outages(tapes, outage_after), *map(_batches, tapes), rows)
    if only:
        batches = (batch.where([each in only for each in batch.ids]) for batch in batches)
    ends = [ts for tape in tapes for ts in (tape.first_ts, tape.last_ts)]
    return tape_from(settlement.batches(batches) if settlement else batches, name, ends, one_price)


def merged_origin(origins: Sequence[Origin]) -> Origin:
    """The parts' credits and assumptions together. Unequal spreads are given no figure."""
    spreads = {each.spread for each in origins} - {None}
    return Origin(
        simulated=any(each.simulated for each in origins),
        source=" ".join(dict.fromkeys(each.source for each in origins if each.source)),
        filled_in=tuple(dict.fromkeys(name for each in origins for name in each.filled_in)),
        spread=spreads.pop() if len(spreads) == 1 else None,
    )


def _batches(tape: TapeSource) -> Iterator[Batch]:
    for block in tape.blocks():
        table = to_table(block, list(tape.markets))
        columns = {name: table[name].to_numpy() for name in ("ts", *raw.VALUES)}
        yield Batch(table["market_id"].to_pylist(), columns, lambda _: "One of the files")


def _outages(tapes: Sequence[TapeSource], outage_after: int) -> Iterator[Batch]:
    """Rows with no quotes, which start an outage in each long gap between the tapes."""
    last_ts, markets = math.inf, dict[str, MarketInfo]()
    for tape in tapes:
        if tape.first_ts - last_ts > outage_after:
            times = np.full(len(markets), last_ts + 1)
            yield Batch(list(markets), {"ts": times}, lambda _: "One of the files")
        last_ts = max(last_ts, tape.last_ts) if markets else tape.last_ts
        markets |= tape.markets


def _resolution_columns(name: str, header: Sequence[str]) -> dict[str, str]:
    found = usual_columns(header, RESOLUTION_COLUMNS)
    if missing := [ours for ours in ("market_id", "payout") if ours not in found]:
        listed = escaped(", ".join(header)[:400])
        raise MissingColumns(
            f"{name} has no column called {' or '.join(missing)}. Its columns are {listed}. "
            "A resolutions file has market_id, payout and, if it is known, ts."
        )
    return found


def _resolved_at(style: cells.Style, text: str) -> float:
    if text.lower() in cells.EMPTY:
        return math.nan
    ts = style.instant(text)
    # A bare date is the day's last second, so that no result is paid before it was known.
    is_date = ":" not in text and (len(text) == 8 or not text.replace(".", "").isdigit())
    return ts + DAY - 1 if is_date and not style.unix_times and ts % DAY == 0 else ts


def _payout(result: str, outcomes: Sequence[str], style: cells.Style) -> float:
    words = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0)
    words |= {each.casefold(): payout for each, payout in zip(outcomes, (1.0, 0.0), strict=False)}
    if result.casefold() in words:
        return words[result.casefold()]
    try:
        return style.number(result)
    except ValueError as error:
        raise ValueError("must be yes, no, or what a YES share paid, from 0 to 1") from error

"""Sorts rows into a tape through temporary files, so that memory stays small."""

import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arena.tape import parquet, raw
from arena.tape.assumed_quotes import AssumedQuotes
from arena.tape.block import MAX_DAYS, MAX_MARKETS, MAX_ROWS, Block, MarketInfo, Origin
from arena.tape.cleaner import clean
from arena.tape.importer.outcomes import Spellings
from arena.tape.importer.tally import ImportTally
from seasons.rules import DAY
from zorlek.lib.errors import InputError

# `price` is for a source that has no quotes. They are assumed once its rows are in time order.
SPOOLED = np.dtype([*raw.RAW.descr, ("price", "f8"), ("file", "i4")])


class OnePrice(NamedTuple):
    """What is needed to assume a bid and an ask for rows that have only one price."""

    spread: float
    markets: Mapping[str, MarketInfo]


class Batch(NamedTuple):
    """Some rows of a file: `columns` has `ts` and any of SPOOLED, and `place` names a row."""

    ids: Sequence[str]
    columns: Mapping[str, ArrayLike]
    place: Callable[[int], str]
    file: int = 0  # a number for the file, or 0 for rows that the import adds

    def rows(self) -> raw.Raw:
        """With no market numbers yet."""
        rows = np.empty(len(self.ids), SPOOLED)
        for column in ("ts", "price", *raw.VALUES):
            rows[column] = self.columns.get(column, np.nan)
        rows["file"] = self.file
        return rows

    def where(self, wanted: ArrayLike) -> "Batch":
        kept: list[int] = np.flatnonzero(wanted).tolist()
        columns = {name: np.asarray(values)[kept] for name, values in self.columns.items()}
        ids = [self.ids[at] for at in kept]
        return Batch(ids, columns, lambda at: self.place(kept[at]), self.file)


def tape_from(
    batches: Iterable[Batch],
    name: str,
    tally: ImportTally,
    cover: Sequence[int] = (),
    one_price: OnePrice | None = None,
) -> parquet.ParquetTape:
    """It runs from the first row to the last, or further so as to `cover` those seconds."""
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file)
        for batch in batches:
            if batch.ids:
                spool.add(batch)
        if not spool.numbers:
            raise InputError(f"{name} has no rows.")
        markets = dict.fromkeys(sorted(spool.numbers), MarketInfo())
        ends = [int(spool.first), int(spool.last), *cover]
        ordered = spool.in_time_order()
        if one_price:
            ordered = _quoted(ordered, list(markets), one_price)
        ordered = tally.counted(ordered, list(markets))
        rows = (each[["ts", "market", *raw.VALUES]].astype(raw.RAW) for each in ordered)
        return temporary_tape(clean(rows, len(markets), min(ends), max(ends)), markets, name)


def _quoted(batches: Iterable[raw.Raw], ids: list[str], one_price: OnePrice) -> Iterator[raw.Raw]:
    quotes: dict[int, AssumedQuotes] = {}
    for batch in batches:
        order = batch["market"].argsort(kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(batch["market"][order])) + 1):
            rows = batch[places]
            if (market := int(rows["market"][0])) not in quotes:
                end_ts = one_price.markets.get(ids[market], MarketInfo()).end_ts
                quotes[market] = AssumedQuotes(one_price.spread, rows["ts"][0], end_ts)
            quotes[market].fill(rows, rows["price"])
            batch[places] = rows
        yield batch


def temporary_tape(
    blocks: Iterable[Block], markets: Mapping[str, MarketInfo], name: str
) -> parquet.ParquetTape:
    """The blocks in a temporary file, which is deleted with the tape object."""
    with ExitStack() as cleanup:
        file = cleanup.enter_context(tempfile.TemporaryFile())
        parquet.write(file, blocks, markets, Origin())
        tape = parquet.read(file, name)
        weakref.finalize(tape.file, cleanup.pop_all().close)
    return tape


class _Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.numbers: dict[str, int] = {}
        self.spellings = Spellings()
        self.first, self.last = np.inf, -np.inf
        self.ordered = True
        self.rising: Counter[int] = Counter()  # each file's steps forward in time, less those back

    def add(self, batch: Batch) -> None:
        rows = batch.rows()
        raw.check(rows, batch.place)
        for market in dict.fromkeys(batch.ids):
            if market not in self.numbers:
                self._admit(market, batch)
        rows["market"] = [self.numbers[market] for market in batch.ids]

        ts = rows["ts"]
        self.ordered &= bool(ts[0] >= self.last and (ts[1:] >= ts[:-1]).all())
        by_market = rows["market"].argsort(kind="stable")
        steps = np.diff(ts[by_market])[np.diff(rows["market"][by_market]) == 0]
        self.rising[batch.file] += int(np.sign(steps).sum())
        firsts = np.minimum.accumulate(np.minimum(ts, self.first))
        lasts = np.maximum.accumulate(np.maximum(ts, self.last))
        if (far := lasts.astype(int) - firsts.astype(int) >= MAX_DAYS * DAY).any():
            raise InputError(
                f"{batch.place(int(far.argmax()))}: ts is too far from the rows above it. "
                f"A tape covers at most {MAX_DAYS:,} days."
            )
        self.first, self.last = firsts[-1], lasts[-1]
        self.file.write(rows.tobytes())

    def _admit(self, market: str, batch: Batch) -> None:
        try:
            raw.market_id(market)
            self.spellings.add(market)
            if len(self.numbers) == MAX_MARKETS:
                raise ValueError(f"is one too many: a tape has at most {MAX_MARKETS:,} markets")
        except ValueError as error:
            place = batch.place(batch.ids.index(market))
            raise InputError(f"{place}: market_id {error}.") from error
        self.numbers[market] = len(self.numbers)

    def in_time_order(self) -> Iterator[raw.Raw]:
        """The rows, with their markets numbered in the order of their ids."""
        by_id = np.argsort([self.numbers[market] for market in sorted(self.numbers)])
        self.file.flush()
        for rows in self._as_written() if self.ordered else self._sorted():
            rows["market"] = by_id[rows["market"]]
            yield rows

    def _as_written(self) -> Iterator[raw.Raw]:
        self.file.seek(0)
        while data := self.file.read(MAX_ROWS * SPOOLED.itemsize):
            yield np.frombuffer(data, SPOOLED).copy()

    def _sorted(self) -> Iterator[raw.Raw]:
        rows = np.memmap(self.file, SPOOLED, "r")
        order = np.arange(len(rows))
        for file, rising in self.rising.items():
            if file and rising < 0:  # a newest-first file, so ties are reversed too
                places = np.flatnonzero(rows["file"] == file)
                order[places] = places[::-1]
        order = order[np.argsort(rows["ts"][order], kind="stable")]
        for start in range(0, len(order), MAX_ROWS):
            yield np.array(rows[order[start : start + MAX_ROWS]])

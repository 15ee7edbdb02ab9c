"""Reads tables of prices (CSV, Parquet or JSON) into a tape's rows."""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from arena.tape import raw
from arena.tape.block import MAX_MARKET_ID, Described, MarketInfo, TapeSource
from arena.tape.cleaner import Flags
from arena.tape.frames import HAS_SIGNALS
from arena.tape.importer.facts import FACT_COLUMNS, Facts, combined
from arena.tape.importer.layout import MARKET_COLUMN, REQUIRED, USUAL, Layout, has_own_names
from arena.tape.importer.outcomes import (
    NO_WORDS,
    TRADE_SIDES,
    YES_WORDS,
    Alias,
    Sides,
    Spellings,
    Subject,
    find_sides,
    market_named,
    outcome_key,
)
from arena.tape.importer.sources import (
    Source,
    description_of,
    identifier,
    read_rows,
    unrounded,
    usual_columns,
)
from arena.tape.importer.spool import Batch, tape_from
from arena.tape.importer.tally import NO_QUOTE, ImportTally
from arena.tape.importer.times import Clock
from arena.tape.importer.wide import unpivoted
from arena.tape.parquet import Description
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import Rows
from zorlek.lib.text import escaped

OPTIONAL = {*USUAL, *FACT_COLUMNS, "step", "side"} - {*REQUIRED, "price", "bids", "asks"}
PRICES = ("bid", "ask", "last", "price")
_AS_JSON = str.maketrans("'()", '"[]')  # a list as Python prints it

Columns = dict[str, raw.Floats]


@dataclass
class Tables:
    """Some files of prices. The fields from `carried` on say what reading found and assumed."""

    files: Sequence[tuple[Source, str]]  # each with the name that messages call it
    layout: Layout = field(default_factory=Layout)
    known: Mapping[str, MarketInfo] = field(default_factory=dict)
    aliases: Mapping[str, Alias] = field(default_factory=dict)
    only: Collection[str] = ()
    has_signals: bool = False  # they come from a file of their own
    carried: list[Description] = field(default_factory=list)  # by files that pandas saved
    tally: ImportTally = field(default_factory=ImportTally)
    facts: Facts = field(default_factory=Facts)
    used_spread: bool = False
    sides: Sides | None = None
    outcomes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as the rows name them
    clocks: list[Clock] = field(default_factory=list)
    _says_yes: dict[str, bool] = field(default_factory=dict)

    def tape(self) -> TapeSource:
        tape = tape_from(self.batches(), self.files[0][1], self.tally)
        if not self.carried:
            return Described(tape, self.facts.markets, step=self.facts.step)
        markets, origin, step, signals = self.carried[0]
        facts = combined(markets, self.facts.markets)
        return Described(tape, facts, origin, step=max(step, self.facts.step), signals=signals)

    def batches(self) -> Iterator[Batch]:
        for number, (source, name) in enumerate(self.files, 1):
            if about := description_of(source, name):
                self.carried.append(about)
            reread = partial(self._reread, source, name)
            clock = Clock(name, reread, self.layout.zone, self.layout.bars == "start")
            self.clocks.append(clock)
            check = _QuoteCheck()
            for rows in self._rows(source, name):
                yield self._batch(rows, clock, check)._replace(file=number)
            check.finish(name, self.layout.cents)

    def _batch(self, rows: Rows, clock: Clock, check: "_QuoteCheck") -> Batch:
        ids, is_no = self._markets(rows)
        self.facts.add(rows, ids, self.layout.zone)
        if "side" in rows.columns:
            self._refuse_both_sides(rows, ids)
        ts = clock.times(rows)  # first, so that a row of totals is not blamed on its prices
        values = {name: self._numbers(rows, name) for name in (*raw.VALUES, "price")}
        columns = {"ts": ts, **values, **self._best_levels(rows)}
        self.used_spread |= "price" in rows.columns
        check.add(rows, columns)
        batch = Batch(ids, columns, rows.place)
        if is_no.any():
            raw.check(batch.rows(), rows.place)  # so that a refusal shows the file's own value
            batch = batch._replace(columns=_mirrored(columns, is_no))
        if "event_type" in rows.columns and "bids" not in rows.columns:
            # In a log of events, a trade or a tick change does not say that the book is empty.
            stated = [~np.isnan(columns[name]) for name in ("bid", "ask", "price", "payout")]
            batch = batch.where(np.any(stated, axis=0))
        self.tally.rows[NO_QUOTE] += len(ids) - len(batch.ids) + rows.skipped
        return batch

    def _rows(self, source: Source, name: str) -> Iterator[Rows]:
        return unpivoted(read_rows(source, partial(self._choose, name), OPTIONAL, name))

    def _reread(
        self, source: Source, name: str
    ) -> Iterator[tuple[Rows, list[tuple[str, str, str]]]]:
        if isinstance(source, Path) and not source.is_file():
            raise InputError(f"{name} has to be read twice. Save it as a file first.")
        return ((rows, self._subjects(rows)) for rows in self._rows(source, name))

    def _choose(self, name: str, header: Sequence[str]) -> dict[str, str]:
        if HAS_SIGNALS in header and not (self.has_signals or self.carried):
            raise InputError(
                f"{name} is from a tape with signals, and has lost them. Give them to `zorlek tape "
                f"import --signals`, or drop the column {HAS_SIGNALS} to go without."
            )
        chosen = self.layout.choose(name, header)
        for ours, theirs in chosen.items():
            self.tally.read[theirs] = "a market" if ours.startswith(MARKET_COLUMN) else ours
        unread = [each for each in header if each and each not in chosen.values()]
        if not self.layout.mapping and has_own_names(header):
            chosen |= usual_columns(unread, {"side": USUAL["outcome"]})
            unread = [each for each in unread if each not in ("mid", HAS_SIGNALS)]  # a tape's own
        self.tally.ignored |= dict.fromkeys(unread)
        return chosen

    def _refuse_both_sides(self, rows: Rows, ids: Sequence[str]) -> None:
        """A tape's own columns are YES's prices, unless another column says otherwise."""
        for market_id, word in dict.fromkeys(zip(ids, rows.read("side", outcome_key), strict=True)):
            is_yes, names_side = word in YES_WORDS, word in YES_WORDS + NO_WORDS
            if names_side and self._says_yes.setdefault(market_id, is_yes) != is_yes:
                column = escaped(rows.headings["side"])
                raise InputError(
                    f"{rows.file_name}: {column} has both outcomes of {market_id[:80]!r}. Import "
                    f"with --map outcome={column} if some prices are NO's, or else --map outcome=."
                )

    def _subjects(self, rows: Rows) -> list[tuple[str, str, str]]:
        """Each row's Subject, as a plain tuple since there are so many."""
        empty = [""] * len(rows.lines)
        ids: Sequence[str]
        if self.layout.by_file_name:
            ids = [Path(rows.file_name.removesuffix(".gz")).stem] * len(empty)
        elif rows.unit == "row":  # Parquet, which no spreadsheet has padded or escaped
            ids = rows.columns["market_id"]
        else:
            ids = rows.read("market_id", unrounded)
        tokens = rows.read("token", identifier) if "token" in rows.columns else empty
        outcomes = rows.read("outcome", _outcome) if "outcome" in rows.columns else empty
        # One character too many is enough for an id to be refused, and the rest need not be held.
        ids = [each[: MAX_MARKET_ID + 1] for each in ids]
        return list(zip(ids, tokens, outcomes, strict=True))

    def _markets(self, rows: Rows) -> tuple[list[str], Flags]:
        """Each row's market, and whether its prices are the NO side's."""
        subjects = self._subjects(rows)
        found = {each: self._market(Subject(*each), rows) for each in set(subjects)}
        ids, is_no = zip(*(found[subject] for subject in subjects), strict=True)
        return list(ids), np.array(is_no)

    def _market(self, subject: Subject, rows: Rows) -> tuple[str, bool]:
        subject, is_no = self._renamed(subject, rows)
        if not (subject.token or subject.outcome):
            return subject.market_id, is_no
        if self.sides is None:
            self.sides = find_sides(
                self._all_subjects(), self.known, "outcome" in self.layout.mapping
            )
            self.outcomes |= self.sides.names
        return subject.market_id, subject in self.sides.no

    def _renamed(self, subject: Subject, rows: Rows) -> tuple[Subject, bool]:
        """Resolve aliases to the market's id. The flag is True for a known NO token."""
        if not self.layout.mapping and has_own_names(rows.headings.values()):
            return subject, False
        for name in (subject.token, subject.market_id):
            if name in self.aliases and (is_no := self.aliases[name].is_no) is not None:
                return Subject(self.aliases[name].market_id, "", ""), is_no
        return subject._replace(market_id=market_named(subject.market_id, self.aliases)), False

    def _all_subjects(self) -> Iterator[Subject]:
        """A market's two outcomes may be anywhere in the files, so this reads them all first."""
        spellings = Spellings()
        for source, name in self.files:
            for rows, subjects in self._reread(source, name):
                for each in dict.fromkeys(subjects):
                    subject, _ = self._renamed(Subject(*each), rows)
                    if self.only and subject.market_id not in self.only:
                        continue
                    try:
                        spellings.add(raw.market_id(subject.market_id))
                    except ValueError as error:
                        place = rows.place(subjects.index(each))
                        raise InputError(f"{place}: market_id {error}.") from error
                    yield subject

    def _best_levels(self, rows: Rows) -> Columns:
        """For a file that has whole books, in place of a bid and an ask."""
        if "bids" not in rows.columns:
            return {}
        bid, bid_size = np.array(rows.read("bids", partial(_best_level, -1, self.layout.cents))).T
        ask, ask_size = np.array(rows.read("asks", partial(_best_level, 0, self.layout.cents))).T
        return {"bid": bid, "ask": ask, "bid_size": bid_size, "ask_size": ask_size}

    def _numbers(self, rows: Rows, name: str) -> raw.Floats:
        if name not in rows.columns:
            return np.full(len(rows.lines), np.nan)
        cents = self.layout.cents
        if name in PRICES:
            return np.array(rows.read(name, lambda text: _price(rows.style.number(text), cents)))
        values = np.array(rows.numbers(name))
        # Beside prices in cents, a payout may be 100 or 1.
        return np.where(values > 1, values / 100, values) if cents and name == "payout" else values


@dataclass
class _QuoteCheck:
    """Refuses a file whose quotes, taken together, cannot be what was meant."""

    crossed: int = 0
    locked: int = 0
    proper: int = 0
    highest: float = 0
    bid: str = ""
    ask: str = ""

    def add(self, rows: Rows, columns: Columns) -> None:
        bid, ask = columns["bid"], columns["ask"]
        both = (bid > 0) & (bid < 1) & (ask > 0) & (ask < 1)
        self.crossed += int((both & (bid > ask)).sum())
        self.locked += int((both & (bid == ask)).sum())
        self.proper += int((both & (bid < ask)).sum())
        self.highest = max(self.highest, *(np.nan_to_num(columns[name]).max() for name in PRICES))
        self.bid, self.ask = (
            escaped(rows.headings.get(side, rows.headings.get(f"{side}s", "")))
            for side in ("bid", "ask")
        )

    def finish(self, name: str, cents: bool) -> None:
        if self.crossed > 4 * self.proper and self.crossed >= self.locked:
            raise InputError(
                f"{name}: the sides look swapped, since {self.bid} is above {self.ask} in "
                f"{self.crossed:,} rows. The bid is the lower price. "
                f"Give --map bid={self.ask} --map ask={self.bid}."
            )
        if self.locked > max(1, 4 * self.proper):
            raise InputError(
                f"{name}: {self.bid} equals {self.ask} in {self.locked:,} rows, which leaves no "
                f"quotes. For one price, give --map price={self.bid} and --spread."
            )
        if cents and 0 < self.highest <= 0.01:
            raise InputError(
                f"{name} has no price above 1, so it is in dollars. Leave out --cents."
            )


def _mirrored(columns: Columns, is_no: Flags) -> Columns:
    """A bid for NO is an offer of YES at one minus its price."""
    prices = {"bid": "ask", "ask": "bid", "last": "last", "price": "price", "payout": "payout"}
    other = {name: np.round(1 - columns[opposite], 10) for name, opposite in prices.items()}
    other |= {"bid_size": columns["ask_size"], "ask_size": columns["bid_size"]}
    return columns | {name: np.where(is_no, other[name], columns[name]) for name in other}


def _best_level(end: int, cents: bool, text: str) -> tuple[float, float]:
    """The price and size at one end of a side's levels, which may come in any order."""
    try:
        book = [] if text.lower() in cells.EMPTY else json.loads(text.translate(_AS_JSON))
        pairs = (
            (each["price"], each["size"]) if isinstance(each, dict) else each[:] for each in book
        )
        given = [(float(price), float(size)) for price, size in pairs]
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError("is not a list of levels, each a price and a size") from error
    levels = sorted((_price(price, cents), size) for price, size in given if size)
    return levels[end] if levels else (math.nan, math.nan)


def _outcome(text: str) -> str:
    return "" if text.casefold() in TRADE_SIDES else identifier(text)


def _price(value: float, cents: bool) -> float:
    if value < 0 or value > 100:
        raise ValueError(f"must be a price from 0 to {100 if cents else 1}")
    if value > 1 and not cents:
        raise ValueError("must be a price from 0 to 1. For prices in cents, import with --cents")
    return round(value / 100, 10) if cents else value

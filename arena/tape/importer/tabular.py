"""Reads tables of prices (CSV, Parquet or JSON) into a tape's rows."""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from arena.tape import parquet, raw
from arena.tape.block import MAX_MARKET_ID, MarketInfo
from arena.tape.cleaner import Flags
from arena.tape.csvfile import unescaped
from arena.tape.importer.dataframes import read_dataframe
from arena.tape.importer.layout import REQUIRED, USUAL, Layout, has_own_names, usual_columns
from arena.tape.importer.outcomes import TRADE_SIDES, Alias, Subject, find_no_sides, market_named
from arena.tape.importer.spool import Batch
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.json_tables import is_json, read_json
from zorlek.lib.tables import ZIP_MAGIC, Choose, Rows, magic_of, read_csv

OPTIONAL = USUAL.keys() - {*REQUIRED, "price", "bids", "asks"}

Source = Path | bytes  # a file, or a Parquet file's bytes
Columns = dict[str, raw.Floats]


@dataclass
class Tables:
    """Some files of prices. The fields after `only` say what reading them had to assume."""

    files: Sequence[tuple[Source, str]]  # each with the name that messages call it
    layout: Layout = field(default_factory=Layout)
    known: Mapping[str, MarketInfo] = field(default_factory=dict)
    aliases: Mapping[str, Alias] = field(default_factory=dict)
    only: Collection[str] = ()
    used_spread: bool = False
    guessed: list[str] = field(default_factory=list)  # markets whose YES side was guessed
    no_sides: set[Subject] | None = None
    unread: dict[str, str] = field(default_factory=dict)  # columns that may tell outcomes apart

    def batches(self) -> Iterator[Batch]:
        for rows in self._rows():
            ids, is_no = self._markets(rows)
            values = {name: self._numbers(rows, name) for name in raw.VALUES}
            values["price"] = np.full(len(ids), np.nan)
            columns = {"ts": np.array(rows.instants("ts")), **values, **self._quotes(rows)}
            batch = Batch(ids, columns, rows.place)
            if is_no.any():
                raw.check(batch.rows(), rows.place)  # so that a refusal shows the file's own value
                batch = batch._replace(columns=_mirrored(columns, is_no))
            if "event_type" in rows.columns and "bids" not in rows.columns:
                # In a log of events, a trade or a tick change does not say that the book is empty.
                stated = [~np.isnan(columns[name]) for name in ("bid", "ask", "price", "payout")]
                batch = batch.where(np.any(stated, axis=0))
            yield batch

    def _rows(self) -> Iterator[Rows]:
        for source, name in self.files:
            yield from read_rows(source, partial(self._choose, name), OPTIONAL, name)

    def _choose(self, name: str, header: Sequence[str]) -> dict[str, str]:
        chosen = self.layout.choose(name, header)
        if not self.layout.mapping and has_own_names(header):
            self.unread |= usual_columns(
                header, {ours: USUAL[ours] for ours in ("token", "outcome")}
            )
        return chosen

    def _subjects(self, rows: Rows) -> list[tuple[str, str, str]]:
        """Each row's Subject, as a plain tuple since there are so many."""
        empty = [""] * len(rows.lines)
        ids: Sequence[str]
        if self.layout.by_file_name:
            ids = [Path(rows.file_name.removesuffix(".gz")).stem] * len(empty)
        elif rows.unit == "row":  # Parquet, which no spreadsheet has padded or escaped
            ids = rows.columns["market_id"]
        else:
            ids = rows.read("market_id", unescaped)
        tokens = rows.read("token", _short) if "token" in rows.columns else empty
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
        if self.no_sides is None:
            self.no_sides = self._find_no_sides()
        return subject.market_id, subject in self.no_sides

    def _renamed(self, subject: Subject, rows: Rows) -> tuple[Subject, bool]:
        """With the market's own id and, if a known token settles the side, nothing else."""
        if not self.layout.mapping and has_own_names(rows.headings.values()):
            return subject, False
        for name in (subject.token, subject.market_id):
            if name in self.aliases and (is_no := self.aliases[name].is_no) is not None:
                return Subject(self.aliases[name].market_id, "", ""), is_no
        return subject._replace(market_id=market_named(subject.market_id, self.aliases)), False

    def _find_no_sides(self) -> set[Subject]:
        """A market's two outcomes may be anywhere in the files, so this reads them all first."""
        for source, name in self.files:
            if isinstance(source, Path) and not source.is_file():
                raise InputError(f"{name} has both outcomes, so it is read twice. Save it first.")
        renamed = (
            self._renamed(Subject(*subject), rows)[0]
            for rows in self._rows()
            for subject in dict.fromkeys(self._subjects(rows))
        )
        wanted = (each for each in renamed if not self.only or each.market_id in self.only)
        no_sides, self.guessed = find_no_sides(wanted, self.known, "outcome" in self.layout.mapping)
        return no_sides

    def _quotes(self, rows: Rows) -> Columns:
        """For a file that has whole books or one price, in place of a bid and an ask."""
        if "bids" in rows.columns:
            bid, bid_size = np.array(rows.read("bids", partial(_best_level, -1))).T
            ask, ask_size = np.array(rows.read("asks", partial(_best_level, 0))).T
            return {"bid": bid, "ask": ask, "bid_size": bid_size, "ask_size": ask_size}
        if "price" in rows.columns and self.layout.spread:
            self.used_spread = True
            price = np.array(rows.read("price", lambda text: _price(rows.style.number(text))))
            unquoted = np.full(len(price), np.nan)  # until the rows are in time order
            return {"price": price, "bid": unquoted, "ask": unquoted}
        return {}

    @staticmethod
    def _numbers(rows: Rows, name: str) -> raw.Floats:
        given = name in rows.columns
        return np.array(rows.numbers(name)) if given else np.full(len(rows.lines), np.nan)


def read_rows(
    source: Source, choose: Choose, optional: Collection[str], name: str
) -> Iterator[Rows]:
    """The chosen columns of a CSV, Parquet or JSON file, whatever it is called."""
    if isinstance(source, bytes):
        batches = read_dataframe(source, choose, name)
    elif (magic := magic_of(source)) == ZIP_MAGIC:
        raise InputError(f"{name} is a zip or a workbook. A tape is a CSV or Parquet file.")
    elif magic == parquet.MAGIC:
        batches = read_dataframe(str(source), choose, name)
    elif is_json(source, name):
        batches = read_json(source, choose, name)
    else:
        batches = read_csv(source, choose, optional, name)
    unix_times = None
    for rows in batches:
        if unix_times is None:
            unix_times = "ts" in rows.columns and cells.are_unix_times(rows.texts("ts"))
        yield replace(rows, style=replace(rows.style, unix_times=unix_times))


def _mirrored(columns: Columns, is_no: Flags) -> Columns:
    """A bid for NO is an offer of YES at one minus its price."""
    prices = {"bid": "ask", "ask": "bid", "last": "last", "price": "price", "payout": "payout"}
    other = {name: np.round(1 - columns[opposite], 10) for name, opposite in prices.items()}
    other |= {"bid_size": columns["ask_size"], "ask_size": columns["bid_size"]}
    return columns | {name: np.where(is_no, other[name], columns[name]) for name in other}


def _best_level(end: int, text: str) -> tuple[float, float]:
    """The price and size at one end of a side's levels, which may come in any order."""
    try:
        pairs = (
            (each["price"], each["size"]) if isinstance(each, dict) else each[:]
            for each in json.loads(text)
        )
        levels = sorted((_price(float(price)), float(size)) for price, size in pairs)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError("is not a list of prices from 0 to 1, each with its size") from error
    levels = [level for level in levels if level[1]]
    return levels[end] if levels else (math.nan, math.nan)


def _short(text: str) -> str:
    return text and raw.market_id(text)


def _outcome(text: str) -> str:
    return "" if text.casefold() in TRADE_SIDES else _short(text).casefold().rstrip(".")


def _price(value: float) -> float:
    if value < 0 or value > 1:
        raise ValueError("must be a price from 0 to 1")
    return value

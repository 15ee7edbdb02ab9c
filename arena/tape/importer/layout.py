"""Which of a file's columns mean what: by `--map`, or else by the names that recorders use."""

import difflib
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from arena.tape import raw
from arena.tape.importer.facts import FACT_COLUMNS
from arena.tape.importer.tally import MAX_LISTED, listed
from zorlek.lib.errors import InputError
from zorlek.lib.tables import MissingColumns, column_key
from zorlek.lib.text import escaped

REQUIRED = ("ts", "market_id", "bid", "ask")
FILE_NAME = "@file"  # as a market_id column: each file is one market, named as the file is
EACH_COLUMN = "@column"  # as a market_id column: each column is one market's price
MARKET_COLUMN = "price of "  # starts our name for such a column
SUGGESTED_SPREAD = "0.02"

_SIDE = "{0} best_{0} {0}_price best_{0}_price yes_{0} yes_best_{0} best_yes_{0} up_{0} up_best_{0}"
_DEPTH = f"{_SIDE} ".replace(" ", "_size ") + f"{_SIDE} ".replace(" ", "_qty ")
# The first name that a file has is taken. `last_trade_price` is left out, because in Polymarket's
# books it may be the other outcome's.
USUAL = {
    "ts": "ts timestamp ts_ms timestamp_ms ts_utc timestamp_utc datetime datetime_utc time "
    "time_utc timestamp_(utc) datetime_(utc) time_(utc) captured_at recorded_at t",
    "date": "",  # read only beside a time of day
    "market_id": "market_id slug market_slug condition_id market ticker market_ticker market_name "
    "question token_id asset_id",
    "bid": _SIDE.format("bid"),
    "ask": _SIDE.format("ask"),
    "bid_size": _DEPTH.format("bid"),
    "ask_size": _DEPTH.format("ask"),
    "bids": "bids book.bids",
    "asks": "asks book.asks",
    "price": "price mid mid_price midpoint yes_price up_price probability p",
    "last": "last last_price",
    "size": "size last_size",
    "payout": "payout",
    "token": "token_id asset_id clob_token_id token",
    "outcome": "outcome outcome_name outcome_label token_outcome token_side side",
    "event_type": "event_type",
}
# Guesses at what an unusual column holds, used only to suggest a `--map`.
_HINTS = {
    "ts": r"time|stamp|date|epoch|unix|(^|_)(ts|at|ms)($|_)",
    "market_id": r"slug|market|condition|ticker|symbol|contract|question|token|asset|name|id$",
    "bid": r"bid|buy",
    "ask": r"ask|offer|sell",
    "price": r"price|mid|prob|odds|close|px|value|last",
}
_UNLIKELY = re.compile(r"(^|[_. ])(no|down)|size|qty|depth|volume|count|remaining|left")
_QUOTES = (("bid", "ask"), ("bids", "asks"), ("price",))
_DATE = re.compile(r"(date|day)(utc|\(.*\))?")
_TIME = re.compile(r"(time|timeofday)(utc|\(.*\))?")
_ZONED_TIME = re.compile(r"(time|datetime|timestamp)\(.*\)")
_ANY_TIME = re.compile(r"(date|day|time|datetime|timestamp)(utc|\(.*\))?")
# A table with one of these words in a heading does not have a market in every column.
_NOT_A_MARKET = re.compile(
    r"(?<![a-z])(bids?|asks?|buy|sell|offer|price|px|mid|fair|last|value|prob|odds|open|close|high"
    r"|low|volume|size|id|name|symbol|contract|yes|no|up|down)(?![a-z])"
)
_BAR_PRICE = re.compile(r"(?<![a-z])(close|high|low|vwap)(?![a-z])|^[chl]$")
# A tape's own columns with one of these beside them also hold the markets' facts.
_MARKS_FACTS = {"exclusive", "series", "feerate", "step"}


@dataclass(frozen=True)
class Layout:
    mapping: Mapping[str, str] = field(default_factory=dict)  # by tape column; "" reads none
    spread: float | None = None
    command: Sequence[str] = ()  # the command's other arguments, for a refusal to repeat
    zone: tzinfo | None = None
    cents: bool = False
    bars: str | None = None  # which end of its bar a row's time is: "start" or "end"

    def choose(self, name: str, header: Sequence[str]) -> dict[str, str]:
        """The file's column for each tape column that will be read."""
        columns = {column_key(column): column for column in header if column}
        found = self._found(columns)
        absent = [each for each in self._mapped().values() if column_key(each) not in columns]
        if not absent and (markets := self._market_columns(columns, found)):
            if self.spread is None:
                problem = f"{name} seems to have a column of prices for each market."
                raise self._refusal(problem, name, columns, found)
            times = {ours: found[ours] for ours in ("date", "ts") if ours in found}
            return times | {MARKET_COLUMN + each: each for each in markets}
        quotes = self._quotes(found)
        needed = ("ts", *quotes) if self.by_file_name else ("ts", "market_id", *quotes)
        if absent := absent or [ours for ours in needed if ours not in found]:
            problem = f"{name} has no column called {' or '.join(absent)}."
            if "market_id" in absent and len(absent) > 1 and "ts" in found and len(columns) > 2:
                problem += f" If each column is a market, give --map market_id={EACH_COLUMN}."
            raise self._refusal(problem, name, columns, found)
        if "price" in quotes and self.spread is None:
            raise self._refusal(f"{name} has one price, and no bid or ask.", name, columns, found)
        if not self.bars and _has_bars(found):
            problem = (
                f"{name} has bars, whose prices are known only at their end. "
                "--bars says whether a row's time is its bar's start or end."
            )
            raise self._refusal(problem, name, columns, found)
        unread = {ours for each in _QUOTES if each != quotes for ours in each}
        return {ours: theirs for ours, theirs in found.items() if ours not in unread}

    @property
    def by_file_name(self) -> bool:
        return self.mapping.get("market_id") == FILE_NAME

    def _mapped(self) -> dict[str, str]:
        special = ("", FILE_NAME, EACH_COLUMN)
        return {ours: each for ours, each in self.mapping.items() if each not in special}

    def _found(self, columns: Mapping[str, str]) -> dict[str, str]:
        usual = USUAL
        if not self.mapping and has_own_names(columns):
            facts = (*FACT_COLUMNS, "step") if columns.keys() & _MARKS_FACTS else ()
            usual = {ours: ours for ours in (*REQUIRED, *raw.VALUES, *facts)}
        found = {
            ours: columns[column_key(theirs)]
            for ours, theirs in self._mapped().items()
            if column_key(theirs) in columns
        }
        for ours, names in usual.items():
            free = (columns.get(column_key(each)) for each in names.split())
            theirs = next((each for each in free if each and each not in found.values()), None)
            if theirs and ours not in self.mapping:
                found[ours] = theirs
        if "date" not in self.mapping:
            found |= _date_and_time(columns, found.get("ts", ""))
        zoned = [each for key, each in columns.items() if _ZONED_TIME.fullmatch(key)]
        if len(zoned) == 1 and "ts" not in {*found, *self.mapping}:
            found["ts"] = zoned[0]
        if re.search("yes|up", found.get("bid", found.get("price", "")), re.IGNORECASE):
            # These are one outcome's prices, so a column called `side` means something else.
            for ours in {"token", "outcome"} - self.mapping.keys():
                found.pop(ours, None)
        return found

    def _market_columns(self, columns: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
        """If the table has only times and a column for each market, those columns."""
        times = [found.get("ts"), found.get("date")]
        rest = [each for key, each in columns.items() if not _ANY_TIME.fullmatch(key)]
        rest = [each for each in rest if each not in times]
        if "ts" not in found:
            return []
        if "market_id" in self.mapping:
            return rest if self.mapping["market_id"] == EACH_COLUMN else []
        named = found.keys() - {"ts", "date"} or _NOT_A_MARKET.search(" ".join(rest).lower())
        return rest if len(rest) > 1 and not named else []

    def _quotes(self, found: Mapping[str, str]) -> tuple[str, ...]:
        """The columns that quotes are to come from, whether or not the file has them all."""
        mapped = [each for each in _QUOTES if any(ours in self._mapped() for ours in each)]
        whole = [each for each in _QUOTES if all(ours in found for ours in each)]
        if whole == [("price",)] and self.spread is None and found.keys() & {"bid", "ask"}:
            whole = []
        return (*mapped, *whole, _QUOTES[0])[0]

    def _refusal(
        self, problem: str, name: str, columns: Mapping[str, str], found: Mapping[str, str]
    ) -> MissingColumns:
        names = list(columns.values())
        arguments = self.command or [name, "--out", "tape.parquet"]
        if self._market_columns(columns, found):
            options = [*_map_options(self.mapping), "--spread", SUGGESTED_SPREAD]
        else:
            options = self._likely_options(names[: 10 * MAX_LISTED], found)
        command = shlex.join(["zorlek", "tape", "import", *arguments, *options])
        return MissingColumns(
            f"{escaped(problem)} Its columns are {listed(names)}. Try: {escaped(command)}"
        )

    def _likely_options(self, names: Sequence[str], found: Mapping[str, str]) -> list[str]:
        mapping = dict(self.mapping)
        for ours in self._mapped().keys() - found.keys():
            del mapping[ours]
            if close := difflib.get_close_matches(self.mapping[ours], names, 1):
                mapping[ours] = close[0]
        likely = {**found, **mapping}
        for ours, hint in _HINTS.items():
            free = (each for each in names if each not in likely.values())
            if ours not in likely and (guess := _first_like(hint, free)):
                likely[ours] = guess
        quotes = next((each for each in _QUOTES if likely.keys() >= set(each)), _QUOTES[0])
        if "price" in mapping:
            quotes = ("price",)
        likely.setdefault("market_id", FILE_NAME)
        for ours in ("ts", "market_id", *quotes):
            if ours not in found:
                mapping[ours] = likely.get(ours, "COLUMN")
        options = _map_options(mapping)
        if "price" in quotes:
            options += ["--spread", f"{self.spread:g}" if self.spread else SUGGESTED_SPREAD]
        if not self.bars and _has_bars({ours: likely.get(ours, "") for ours in quotes}):
            timed_at = "end" if re.search("end|close", likely.get("ts", "")) else "start"
            options += ["--bars", timed_at]
        return options


def _map_options(mapping: Mapping[str, str]) -> list[str]:
    return [word for pair in mapping.items() for word in ("--map", "=".join(pair))]


def has_own_names(header: Iterable[str]) -> bool:
    """A file with a tape's own column names is read by those alone, and keeps its market ids."""
    return set(map(column_key, header)) >= set(map(column_key, REQUIRED))


def _date_and_time(columns: Mapping[str, str], ts: str) -> dict[str, str]:
    """A date and a time in columns of their own, if `ts` is either of them or there is none."""
    date, time = (
        next((each for key, each in columns.items() if kind.fullmatch(key)), "")
        for kind in (_DATE, _TIME)
    )
    return {"date": date, "ts": time} if date and time and ts in ("", date, time) else {}


def _has_bars(found: Mapping[str, str]) -> bool:
    return any(_BAR_PRICE.search(found.get(ours, "").lower()) for ours in ("bid", "ask", "price"))


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`--map` options, each `COLUMN=THEIRS`."""
    ours_by_key = {column_key(ours): ours for ours in USUAL}
    mapping: dict[str, str] = {}
    for pair in pairs:
        ours, equals, theirs = (part.strip() for part in pair.partition("="))
        if not equals or column_key(ours) not in ours_by_key:
            raise InputError(
                f"--map {pair!r} must be COLUMN=THEIRS, such as bid=best_bid. "
                f"COLUMN is one of {', '.join(USUAL)}."
            )
        if mapping.setdefault(ours_by_key[column_key(ours)], theirs) != theirs:
            raise InputError(f"--map names two columns for {ours}.")
    return mapping


def _first_like(hint: str, names: Iterable[str]) -> str | None:
    names = [name for name in names if not _UNLIKELY.search(name.lower())]
    return next((name for name in names if re.search(hint, name, re.IGNORECASE)), None)

"""The payouts that a resolutions file gives."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.tape.block import MAX_MARKETS
from arena.tape.importer.outcomes import NO_WORDS, YES_WORDS, Alias, market_named, outcome_key
from arena.tape.importer.sources import (
    MARKET_NAMES,
    columns_note,
    identifier,
    needed_columns,
    read_rows,
)
from arena.tape.importer.spool import Batch
from arena.tape.importer.times import in_zone, known_at
from zorlek.lib import cells
from zorlek.lib.errors import InputError

COLUMNS = {
    "market_id": f"{MARKET_NAMES} token_id asset_id",
    "payout": "payout winner is_winner won winning_outcome result resolution outcome",
    "outcome": "outcome outcome_name side",
    "token": "token_id asset_id",
    "ts": "ts resolved_at resolved_ts resolution_time settled_at closed_time closed_at timestamp "
    "time date",
    "date": "date",
}
SHAPE = "A resolutions file has market_id, payout and, if it is known, ts."
MAX_RESULTS = 20 * MAX_MARKETS


class Result(NamedTuple):
    """What a row says. It can be understood only once the market's outcomes are known."""

    text: str
    number: float  # NaN for a word
    outcome: str  # the outcome that the row is about, if it names one
    token_is_no: bool | None  # the same, from a token in --markets
    token: str


class MarketPayout(NamedTuple):
    payout: float
    ts: float  # NaN if the file does not say
    place: str
    by_name: bool  # the file names the winner, so it holds whichever outcome is YES


@dataclass
class Settlement:
    """Adds payouts to rows. The fields after `note` are filled in as it does."""

    results: dict[str, dict[Result, tuple[float, str]]]  # by market, each with its time and place
    note: str  # which columns were read
    paid: dict[str, MarketPayout] = field(default_factory=dict)
    untimed: list[str] = field(default_factory=list)  # paid just after their last row

    def batches(
        self, batches: Iterable[Batch], outcomes: Mapping[str, tuple[str, ...]]
    ) -> Iterator[Batch]:
        """`outcomes` has YES's name and then NO's, and is not read until `batches` ends."""
        spans: dict[str, tuple[float, float]] = {}
        for batch in batches:
            yield batch
            for market_id, ts in zip(batch.ids, batch.rows()["ts"].tolist(), strict=True):
                first, last = spans.get(market_id, (ts, ts))
                spans[market_id] = min(first, ts), max(last, ts)
        end = max((int(last) for _, last in spans.values()), default=0) + 1
        for name in filter(spans.__contains__, self.results):
            resolution = self._resolution(name, outcomes.get(name, ()))
            self.paid[name] = self._timed(name, resolution, *spans[name])
        if any(each.ts >= end + 1 for each in self.paid.values()):
            # Nothing was recorded while the tape waits for a payout, so no quote may stand.
            yield Batch(list(spans), {"ts": [end] * len(spans)}, lambda _: "The tape's end")
        if self.paid:
            payouts, times, places, _ = zip(*self.paid.values(), strict=True)
            yield Batch(list(self.paid), {"ts": times, "payout": payouts}, places.__getitem__)

    def _resolution(self, market_id: str, outcomes: Sequence[str]) -> MarketPayout:
        results = self.results[market_id]
        each_outcome = len({(each.outcome, each.token) for each in results}) > 1
        found = []
        for result, (ts, place) in results.items():
            try:
                payout, by_name = _payout(result, outcomes, each_outcome)
            except ValueError as error:
                raise InputError(f"{place}: payout {result.text[:40]!r} {error}.") from error
            found.append(MarketPayout(payout, ts, place, by_name))
            if payout != found[0].payout:
                raise InputError(f"{place}: {market_id[:80]!r} already has another result.")
        return max(found, key=lambda each: -1 if math.isnan(each.ts) else each.ts)

    def _timed(
        self, name: str, resolution: MarketPayout, first: float, last: float
    ) -> MarketPayout:
        if math.isnan(resolution.ts):
            self.untimed.append(name)
            return resolution._replace(ts=int(last) + 1)
        if resolution.ts < int(first) or int(resolution.ts) == int(first) < int(last):
            raise InputError(f"{resolution.place}: {name!r} resolves before its first price.")
        return resolution


def read_resolutions(path: Path, aliases: Mapping[str, Alias], zone: tzinfo | None) -> Settlement:
    """A row with no result is an open market. Of a result's several times, the last is taken."""
    settlement, count = Settlement({}, ""), 0

    def choose(header: Sequence[str]) -> dict[str, str]:
        found = needed_columns(header, COLUMNS, ("market_id", "payout"), path.name, SHAPE)
        settlement.note = columns_note(path.name, header, found)
        return found

    for rows in read_rows(path, choose, COLUMNS.keys() - {"market_id"}, path.name):
        times = [math.nan] * len(rows.lines)
        if "ts" in rows.columns:
            rows = in_zone(rows, "ts", zone)
            times = rows.read("ts", partial(known_at, rows.style))
        names, outcomes, tokens = (
            rows.read(each, identifier) if each in rows.columns else [""] * len(times)
            for each in ("market_id", "outcome", "token")
        )
        numbers = rows.read("payout", partial(_number, rows.style))
        for at, text in enumerate(rows.texts("payout")):
            if text.lower() in cells.EMPTY:
                continue
            if not names[at]:
                raise InputError(f"{rows.place(at)}: market_id is empty.")
            alias = aliases.get(tokens[at]) or aliases.get(names[at]) or Alias(names[at])
            result = Result(text[:200], numbers[at], outcomes[at], alias.is_no, tokens[at])
            stated = settlement.results.setdefault(market_named(names[at], aliases), {})
            count += result not in stated
            if result not in stated or times[at] > stated[result][0]:
                stated[result] = times[at], rows.place(at)
        if count > MAX_RESULTS:
            raise InputError(f"{path.name} has over {MAX_RESULTS:,} results.")
    if not settlement.results:
        raise InputError(f"{path.name} has no row with a result.")
    return settlement


def _number(style: cells.Style, text: str) -> float:
    try:
        return style.number(text)
    except ValueError:
        return math.nan


def _payout(result: Result, outcomes: Sequence[str], each_outcome: bool) -> tuple[float, bool]:
    """What YES paid, and whether an outcome's name said so.

    `each_outcome` says that the market has a row for each outcome.
    """
    named = dict(zip(map(outcome_key, outcomes), (1.0, 0.0), strict=False))
    words = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0) | named
    text, outcome = outcome_key(result.text), outcome_key(result.outcome)
    value = words.get(text, result.number)
    if math.isnan(value):
        choices = ", ".join(["yes", "no", *(repr(each) for each in outcomes if each)])
        raise ValueError(f"must be {choices}, or what a YES share paid, from 0 to 1")
    is_flag = text in ("true", "false")
    if text in named and text not in ("yes", "no") and not is_flag:
        return value, True
    if outcome and outcome not in words and result.token_is_no is None:
        raise ValueError(f"is for {result.outcome!r}, which is not known to be YES or NO")
    is_no = not words[outcome] if result.token_is_no is None and outcome else result.token_is_no
    if not is_no:
        return value, outcome in named
    if is_flag or each_outcome or not outcome or result.number in (0.5, 1):
        return round(1 - value, 10), outcome in named
    raise ValueError(
        f"could be YES's result or that of {result.outcome!r}, which is beside it. "
        "Keep only the column that names the winner, or only what YES paid"
    )

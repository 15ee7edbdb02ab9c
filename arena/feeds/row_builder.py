"""Turns feed events into one-second tape rows, for the recorder and for imported captures.

A capture is every raw frame, plus notes of what the recorder did. Importing it gives the recorded
tape again, so anyone can check one against the other.
"""

import gzip
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.feeds.listings import Listing
from arena.feeds.order_book import NO_QUOTE, Event, LastTrade, PriceLevels, Quote, Resolution
from arena.tape.block import MAX_MARKETS, MAX_OPEN_MARKETS, Block
from arena.tape.cleaner import UNMARKED, Cleaner
from arena.tape.raw import RAW
from seasons.rules import ONE

FORMAT = 3  # each note carries it, because a tape can be recorded across an upgrade
NOTE = "#zorlek-"
# What a start or join note says of a market. Format 1 has the first eight, and format 2 eleven.
NOTED = (
    *("market_id", "condition_id", "yes_token", "no_token", "gamma_id"),
    *("question", "outcomes", "end_ts", "event", "exclusive", "tick_size", "series", "fee_rate"),
)

State = tuple[Quote, tuple[float, float] | None, float | None]


@dataclass(eq=False)
class LiveMarket:
    listing: Listing
    book: PriceLevels = field(default_factory=PriceLevels)
    trade: tuple[float, float] | None = None
    payout: float | None = None
    events: int = 0
    has_rows: bool = False
    written: State | None = (NO_QUOTE, None, None)


class RowBuilder:
    """Events are applied to the current `second`, until `advance` closes it and writes its rows.

    `markets` are those on the tape, in order. One that joins later gets there with its first quote.
    """

    def __init__(self, listings: Iterable[Listing], first_ts: int) -> None:
        self.markets = {each.market_id: LiveMarket(each) for each in listings}
        self.infos = {name: market.listing.info for name, market in self.markets.items()}
        self.second = self.untaken = first_ts
        self.rows: list[tuple[float, ...]] = []
        self._numbers = {name: number for number, name in enumerate(self.markets)}
        self._open = dict(self.markets)  # until its payout is written, whether on the tape or not
        self._entered: list[Listing] = []  # since the last block was taken
        self._touched: set[str] = set()
        self._cleaner = Cleaner(len(self.markets))
        self._named: dict[str, LiveMarket] = {}
        for market in self.markets.values():
            self._name(market)

    def resume(self, blocks: Iterable[Block]) -> None:
        """Carry on from the tape so far."""
        for block in blocks:
            self._cleaner.remember(block)
        for name, number in self._numbers.items():
            self.markets[name].has_rows = self._cleaner.mark[number] != UNMARKED
            if self._cleaner.resolved[number]:
                self._open.pop(name).payout = self._cleaner.mark[number] / ONE
        self.restart()

    def restart(self) -> None:
        """A new recorder knows no books, so the last quotes end in its first second."""
        for name, market in self._open.items():
            market.book, market.trade = PriceLevels(), None
            if market.has_rows:
                market.written = None
                self._touched.add(name)

    def knows(self, listing: Listing) -> bool:
        """By its token too, since the venue can rename a market."""
        name = listing.market_id
        return listing.yes_token in self._named or name in self._open or name in self.markets

    @property
    def room(self) -> int:
        """How many more markets may join now."""
        in_all = len(self.markets) + sum(name not in self.markets for name in self._open)
        return max(0, min(MAX_OPEN_MARKETS - len(self._open), MAX_MARKETS - in_all))

    def join(self, listing: Listing) -> None:
        if not self.knows(listing):
            self._open[listing.market_id] = market = LiveMarket(listing)
            self._name(market)

    def open_markets(self) -> list[LiveMarket]:
        return [market for market in self._open.values() if market.payout is None]

    def market_of(self, event: Event) -> LiveMarket | None:
        """The unresolved market that the event is about, if it is one of ours."""
        market = self._named.get(event.token)
        if isinstance(event, Resolution):
            market = market or self._named.get(event.condition)
        return market if market and market.payout is None else None

    def apply(self, event: Event) -> None:
        if not (market := self.market_of(event)):
            return
        is_yes = event.token == market.listing.yes_token
        if isinstance(event, LastTrade):
            market.trade = ((event.price if is_yes else ONE - event.price) / ONE, event.size)
        elif isinstance(event, Resolution):
            market.book = PriceLevels()
        else:
            market.book.apply(event, is_yes)
        market.events += 1
        self._touched.add(market.listing.market_id)

    def blank(self, market_id: str | None = None) -> None:
        """Forget one book or all of them, because changes may have been missed."""
        for name in self._open.keys() & {market_id} if market_id else self._open:
            self._open[name].book = PriceLevels()
            self._touched.add(name)

    def pay(self, market_id: str, payout: float) -> None:
        if (market := self._open.get(market_id)) and market.payout is None:
            market.payout = payout
            self._touched.add(market_id)

    def advance(self, second: int) -> None:
        """Close every second before this one. The clock never steps back."""
        if second <= self.second:
            return
        for name in sorted(self._touched):
            market = self._open[name]
            state = (market.book.quote(), market.trade, market.payout)
            if name not in self.markets and state[0] != NO_QUOTE and market.payout is None:
                self._enter(market)
            if name in self.markets and state != market.written:
                market.written, market.has_rows = state, True
                self.rows.append(self._row(name, *state))
            if market.payout is not None:
                self._open.pop(name).book = PriceLevels()
        self._touched.clear()
        self.second = second

    def take(self) -> Block:
        """The closed seconds that have not been taken yet. There must be at least one."""
        self._cleaner.grow(len(self.markets))
        block = self._cleaner.block(np.array(self.rows, RAW), self.untaken, self.second - 1)
        self.rows, self.untaken, self._entered = [], self.second, []
        return block

    def _name(self, market: LiveMarket) -> None:
        names = filter(None, (*market.listing.tokens, market.listing.condition_id))
        self._named |= dict.fromkeys(names, market)

    def _enter(self, market: LiveMarket) -> None:
        listing = market.listing
        self._numbers[listing.market_id] = len(self.markets)
        self.markets[listing.market_id], self.infos[listing.market_id] = market, listing.info
        self._entered.append(listing)

    def _row(
        self, name: str, quote: Quote, trade: tuple[float, float] | None, payout: float | None
    ) -> tuple[float, ...]:
        prices = (quote.bid / ONE, quote.ask / ONE, *(trade or (math.nan, math.nan)))
        rest = (quote.bid_size, quote.ask_size, math.nan if payout is None else payout)
        return (self.second, self._numbers[name], *prices, *rest)


class CapturedBlock(NamedTuple):
    block: Block
    frames: bytes  # gzipped
    entered: Sequence[Listing] = ()  # the markets that joined and have their first row in it


class CapturingRowBuilder(RowBuilder):
    def __init__(self, listings: Iterable[Listing], first_ts: int) -> None:
        super().__init__(listings, first_ts)
        self._open_lines: list[str] = []
        self._closed_lines: list[str] = []
        fixed = [_noted(m.listing) for m in self.markets.values() if not m.listing.series]
        self._open_lines.append(_note("start", fixed))

    def resume(self, blocks: Iterable[Block]) -> None:
        super().resume(blocks)
        joined = (market.listing for market in self.open_markets() if market.listing.series)
        self._open_lines += [_note("join", _noted(listing)) for listing in joined]

    def join(self, listing: Listing) -> None:
        self._open_lines.append(_note("join", _noted(listing)))
        super().join(listing)

    def add_frame(self, frame: str) -> None:
        # A line break is only white space to JSON, and a frame must not pass for a note.
        line = frame.strip().replace("\n", " ").replace("\r", " ")
        self._open_lines.append(f" {line}" if line.startswith("#") else line)

    def blank(self, market_id: str | None = None) -> None:
        self._open_lines.append(_note("blank", market_id))
        super().blank(market_id)

    def pay(self, market_id: str, payout: float) -> None:
        self._open_lines.append(_note("pay", market_id, payout))
        super().pay(market_id, payout)

    def advance(self, second: int) -> None:
        if second > self.second and self._open_lines:
            self._closed_lines += [_note("second", self.second), *self._open_lines]
            self._open_lines = []
        super().advance(second)

    def take_captured(self) -> CapturedBlock:
        entered, block = self._entered, self.take()
        lines = [*self._closed_lines, _note("second", block.last_ts), ""]
        self._closed_lines = []
        frames = gzip.compress("\n".join(lines).encode(), compresslevel=6, mtime=0)
        return CapturedBlock(block, frames, entered)


def _noted(listing: Listing) -> list[object]:
    return [getattr(listing, name) for name in NOTED]


def _note(*words: object) -> str:
    return f"{NOTE}{FORMAT} " + json.dumps(words, separators=(",", ":"))

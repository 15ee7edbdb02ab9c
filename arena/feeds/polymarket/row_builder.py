"""Events into one-second rows. The live recorder and the import of captures both come here."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from arena.feeds.polymarket.events import Event, Resolution, Trade
from arena.feeds.polymarket.listings import Listing
from arena.feeds.polymarket.price_levels import NO_QUOTE, PriceLevels, Quote
from arena.tape.block import Block
from arena.tape.cleaner import UNMARKED, Cleaner
from arena.tape.raw import RAW
from seasons.rules import ONE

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
    """Whatever happens goes into `second`, which stays open until `advance` closes it."""

    def __init__(self, listings: Iterable[Listing], first_ts: int) -> None:
        self.markets = {each.market_id: LiveMarket(each) for each in sorted(listings)}
        self.second = self.untaken = first_ts
        self.rows: list[tuple[float, ...]] = []
        self._numbers = {name: number for number, name in enumerate(self.markets)}
        self._touched: set[str] = set()
        self._cleaner = Cleaner(len(self.markets))
        self._named = {
            name: market
            for market in self.markets.values()
            for name in (*market.listing.tokens, market.listing.condition_id)
            if name
        }

    def resume(self, blocks: Iterable[Block]) -> None:
        """Carry on from the tape so far."""
        for block in blocks:
            self._cleaner.remember(block)
        for name, number in self._numbers.items():
            self.markets[name].has_rows = self._cleaner.mark[number] != UNMARKED
            if self._cleaner.resolved[number]:
                self.markets[name].payout = self._cleaner.mark[number] / ONE
        self.restart()

    def restart(self) -> None:
        """A new recorder knows no books, so the last quotes end in its first second."""
        for name, market in self.markets.items():
            market.book, market.trade = PriceLevels(), None
            if market.has_rows:
                market.written = None
                self._touched.add(name)

    def open_markets(self) -> list[LiveMarket]:
        return [market for market in self.markets.values() if market.payout is None]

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
        if isinstance(event, Trade):
            market.trade = ((event.price if is_yes else ONE - event.price) / ONE, event.size)
        elif isinstance(event, Resolution):
            market.book = PriceLevels()
        else:
            market.book.apply(event, is_yes)
        market.events += 1
        self._touched.add(market.listing.market_id)

    def blank(self, market_id: str | None = None) -> None:
        """Forget one book or all of them, because changes may have been missed."""
        for name in [market_id] if market_id else self.markets:
            self.markets[name].book = PriceLevels()
            self._touched.add(name)

    def pay(self, market_id: str, payout: float) -> None:
        if self.markets[market_id].payout is None:
            self.markets[market_id].payout = payout
            self._touched.add(market_id)

    def advance(self, second: int) -> None:
        """Close every second before this one. The clock never steps back."""
        if second <= self.second:
            return
        for name in self._touched:
            market = self.markets[name]
            state = (market.book.quote(), market.trade, market.payout)
            if state != market.written:
                market.written, market.has_rows = state, True
                self.rows.append(self._row(name, *state))
        self._touched.clear()
        self.second = second

    def take(self) -> Block:
        """The closed seconds that have not been taken yet. There must be at least one."""
        block = self._cleaner.block(np.array(self.rows, RAW), self.untaken, self.second - 1)
        self.rows, self.untaken = [], self.second
        return block

    def _row(
        self, name: str, quote: Quote, trade: tuple[float, float] | None, payout: float | None
    ) -> tuple[float, ...]:
        prices = (quote.bid / ONE, quote.ask / ONE, *(trade or (math.nan, math.nan)))
        rest = (quote.bid_size, quote.ask_size, math.nan if payout is None else payout)
        return (self.second, self._numbers[name], *prices, *rest)

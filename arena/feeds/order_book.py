"""One market's order book, in YES prices, and the feed events that change it.

The two tokens' books are one pool of orders seen from opposite sides, so both write to one book.
"""

import math
from typing import NamedTuple

from seasons.rules import ONE

Levels = dict[int, float]  # price in millionths to size


class BookSnapshot(NamedTuple):
    condition: str
    token: str
    ms: int | None
    bids: Levels
    asks: Levels


class Change(NamedTuple):
    condition: str
    token: str
    ms: int | None
    level: tuple[bool, int, float] | None  # whether it is a bid, its price and its new size
    best: tuple[int, int] | None  # the best bid and ask afterwards, where the feed states them


class LastTrade(NamedTuple):
    condition: str
    token: str
    ms: int | None
    price: int
    size: float


class Resolution(NamedTuple):
    condition: str
    token: str  # the winner's, if one is named
    ms: int | None


Event = BookSnapshot | Change | LastTrade | Resolution


class Quote(NamedTuple):
    bid: int = 0
    ask: int = ONE
    bid_size: float = 0.0
    ask_size: float = 0.0


NO_QUOTE = Quote()


class PriceLevels:
    def __init__(self) -> None:
        self.bids: Levels = {}
        self.asks: Levels = {}
        self.whole = False  # the levels began with a snapshot
        self.best: tuple[int, int] | None = None
        self.ms = {True: 0, False: 0}  # each token's newest change, by whether it is YES

    def apply(self, event: BookSnapshot | Change, is_yes: bool) -> None:
        # One token's changes come in order, but the other token and best_bid_ask may lag.
        levels_changed = isinstance(event, BookSnapshot) or event.level is not None
        newest = self.ms[not is_yes] if levels_changed else max(self.ms.values())
        needed = isinstance(event, BookSnapshot) and not self.whole
        if event.ms is not None and event.ms < newest and not needed:
            return
        if levels_changed:
            self.ms[is_yes] = event.ms or self.ms[is_yes]
        if isinstance(event, BookSnapshot):
            self._replace(event, is_yes)
        else:
            self._change(event, is_yes)

    def quote(self) -> Quote:
        """The feed's own best prices come first: kept levels can cross for a few messages."""
        if self.best:
            bid, ask = self.best
        elif self.whole:
            bid, ask = max(self.bids, default=0), min(self.asks, default=ONE)
        else:
            return NO_QUOTE
        bid, ask = bid if bid < ONE else 0, ask or ONE
        return Quote(
            bid,
            ask,
            self._depth(self.bids, bid) if bid > 0 else 0.0,
            self._depth(self.asks, ask) if ask < ONE else 0.0,
        )

    def _depth(self, levels: Levels, price: int) -> float:
        return levels.get(price, 0.0) if self.whole else math.inf

    def _replace(self, event: BookSnapshot, is_yes: bool) -> None:
        bids, asks = (event.bids, event.asks) if is_yes else (event.asks, event.bids)
        self.bids, self.asks = (
            {price if is_yes else ONE - price: size for price, size in side.items() if size}
            for side in (bids, asks)
        )
        self.whole, self.best = True, None

    def _change(self, event: Change, is_yes: bool) -> None:
        if event.level:
            is_bid, price, size = event.level
            levels = self.bids if is_bid == is_yes else self.asks
            price = price if is_yes else ONE - price
            if size:
                levels[price] = size
            else:
                levels.pop(price, None)
        self.best = event.best
        if event.best and not is_yes:
            self.best = (ONE - event.best[1], ONE - event.best[0])

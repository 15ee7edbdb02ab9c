"""One bot's view of the order book: the tape's quotes, less the depth that the bot has taken."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arena.engine.trading.validation import OrderRejected
from arena.engine.window import Window
from arena.tape.block import UNRESOLVED, Block, MarketInfo
from seasons.rules import ONE


class Book:
    window: Window

    def __init__(self) -> None:
        self.ids: list[str] = []  # by the market's number in the tape, as `facts` is
        self.facts: list[MarketInfo] = []
        self.stop = 0  # how many of the window's rows have been applied
        self._search_keys: dict[str, str] = {}
        self._taken: dict[tuple[int, bool, int], int] = {}  # by market, at_ask and price
        self._left = bytearray()  # by number, whether the market has paid and left

    def add_markets(self, markets: Mapping[str, MarketInfo]) -> None:
        """Learn the markets that the tape has gained."""
        for market_id in list(markets)[len(self.ids) :]:
            self._search_keys[market_id] = chr(len(self.ids))
            self.ids.append(market_id)
            self.facts.append(markets[market_id])

    def row(self, market_id: str) -> int:
        return self.window.find(self._search_keys[market_id], 0, self.stop)

    def open_row(self, market_id: Any) -> int:
        """The latest row of a market that can be traded."""
        search_key = self._search_keys.get(market_id) if type(market_id) is str else None
        row = self.window.find(search_key, 0, self.stop) if search_key else -1
        if row < 0 and not (search_key and self._has_left(ord(search_key))):
            raise OrderRejected("unknown_market", f"there is no market {market_id!r:.80}")
        if row < 0 or self.window.payout[row] != UNRESOLVED:
            raise OrderRejected("market_closed", f"{market_id} has resolved")
        return row

    def note_left(self, market_id: str) -> None:
        """Later windows lack this market's payout, but an order for it is still `market_closed`."""
        number = ord(self._search_keys[market_id])
        self._left += bytes(max(0, number + 1 - len(self._left)))
        self._left[number] = True

    def _has_left(self, number: int) -> bool:
        return number < len(self._left) and bool(self._left[number])

    def take(self, row: int, at_ask: bool, wanted: int, dry_run: bool = False) -> int:
        """Take up to `wanted` shares from one side of a row. A dry run only counts them."""
        window = self.window
        if at_ask:
            level, shown = (window.market[row], True, window.ask[row]), window.ask_size[row]
        else:
            level, shown = (window.market[row], False, window.bid[row]), window.bid_size[row]
        taken = self._taken.get(level, 0)
        size = wanted if shown - taken >= wanted else max(0, int(shown - taken))
        if not dry_run:
            self._taken[level] = taken + size
        return size

    def restore_depth(self) -> None:
        """Depth comes back each hour, except at each side's current price."""
        window, current = self.window, []
        for number in {market for market, _, _ in self._taken}:
            if (row := self.row(self.ids[number])) >= 0:
                current += [(number, True, window.ask[row]), (number, False, window.bid[row])]
        self._taken = {level: self._taken[level] for level in current if level in self._taken}

    def mark(self, market_id: str, stop: int) -> int:
        """After the window's first `stop` rows."""
        return self.window.mark[self.window.find(self._search_keys[market_id], 0, stop)]

    def worth(self, market_id: str, yes: int, no: int) -> int:
        mark = self.window.mark[self.row(market_id)]
        return yes * mark + no * (ONE - mark)


def assume_depth(block: Block, shares: int) -> Block:
    """The rows with `shares` at each side whose size the tape lacks. 0 leaves it unknown."""
    if not shares:
        return block
    bids, asks = (np.where(np.isinf(s), shares, s) for s in (block.bid_size, block.ask_size))
    return replace(block, bid_size=bids, ask_size=asks)

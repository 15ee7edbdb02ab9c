"""One bot's view of the order book: the tape's quotes, less the depth that the bot has taken."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from arena.engine.validation import Rejected
from arena.engine.window import Window
from arena.tape.block import UNRESOLVED, Block
from seasons.rules import ONE


class Book:
    window: Window

    def __init__(self, market_ids: Iterable[str]) -> None:
        self.ids = list(market_ids)
        self.stop = 0  # how many of the window's rows have been applied
        self._search_keys = {market_id: chr(number) for number, market_id in enumerate(self.ids)}
        self._taken: dict[tuple[int, bool, int], int] = {}  # by market, at_ask and price

    def row(self, market_id: str) -> int:
        return self.window.find(self._search_keys[market_id], 0, self.stop)

    def open_row(self, market_id: Any) -> int:
        """The latest row of a market that can be traded."""
        search_key = self._search_keys.get(market_id) if type(market_id) is str else None
        row = self.window.find(search_key, 0, self.stop) if search_key else -1
        if row < 0:
            raise Rejected("unknown_market", f"there is no market {market_id!r:.80}")
        if self.window.payout[row] != UNRESOLVED:
            raise Rejected("market_closed", f"{market_id} has resolved")
        return row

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
            row = self.row(self.ids[number])
            current += [(number, True, window.ask[row]), (number, False, window.bid[row])]
        self._taken = {level: self._taken[level] for level in current if level in self._taken}

    def worth(self, market_id: str, yes: int, no: int) -> int:
        mark = self.window.mark[self.row(market_id)]
        return yes * mark + no * (ONE - mark)


def assume_depth(block: Block, shares: int) -> Block:
    """The rows with `shares` at each side whose size the tape lacks. 0 leaves it unknown."""
    if not shares:
        return block
    bids, asks = (np.where(np.isinf(s), shares, s) for s in (block.bid_size, block.ask_size))
    return replace(block, bid_size=bids, ask_size=asks)

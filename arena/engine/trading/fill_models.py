"""Fill models: how much of a resting order a row of the tape fills.

They keep nothing between windows. An order's place in the queue is on the order.
"""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from arena.engine.trading.book import Book
from arena.engine.trading.orders import RestingOrder
from arena.engine.window import Window
from arena.tape.block import Block
from arena.tape.coverage import is_quoted
from seasons.rules import ONE

DEFAULT_TICK = 0.01
NO_TRADE = -1


class QuoteModel:
    """Only a quote that crosses an order fills it."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.window: Window | None = None
        self.queue_moved = False  # the broker clears it

    def add_markets(self) -> None:
        """The book has gained markets, whose facts do not matter here."""

    def enter(self, window: Window) -> None:
        """A row can affect only bids at or above its `low`, and asks at or below its `high`."""
        self.window, self.low, self.high = window, window.ask, window.bid

    def from_quote(self, order: RestingOrder, row: int) -> int:
        """Take as many shares as this row's quote offers within the order's limit."""
        if not self.crosses(order, row):
            return 0
        return self.book.take(row, order.at_ask, order.remaining)

    def from_trades(
        self, orders: list[RestingOrder], rows: dict[int, int]
    ) -> list[tuple[RestingOrder, int]]:
        """The fills that one second's trades give. `rows` has that second's row by market."""
        return []

    def update_queue(self, order: RestingOrder, row: int) -> None:
        """Nothing moves a queue here, so it stays infinite."""

    def crosses(self, order: RestingOrder, row: int) -> bool:
        window, limit = self.book.window, order.yes_limit
        return window.ask[row] <= limit if order.at_ask else window.bid[row] >= limit


class QueueModel(QuoteModel):
    """Trades fill an order too, once they have used up the shares that were ahead of it."""

    def __init__(self, book: Book) -> None:
        QuoteModel.__init__(self, book)
        self._ticks = np.empty(0, np.int64).data

    def add_markets(self) -> None:
        new = self.book.facts[len(self._ticks) :]
        ticks = [max(1, round((market.tick_size or DEFAULT_TICK) * ONE)) for market in new]
        self._ticks = np.concatenate([np.asarray(self._ticks), np.array(ticks, np.int64)]).data

    def enter(self, window: Window) -> None:
        rows = window.rows
        low = np.where(rows.bid > 0, rows.bid, rows.ask)
        high = np.where(rows.ask < ONE, rows.ask, rows.bid)
        prices = _new_trade_prices(rows)
        self._has_trades = bool((prices != NO_TRADE).any())
        if self._has_trades:
            np.minimum(low, prices, out=low, where=prices != NO_TRADE)
            np.maximum(high, prices, out=high)
        self.window, self.low, self.high = window, low.data, high.data
        self._trade_prices, self._trade_sizes = prices.data, rows.size.data

    def from_trades(
        self, orders: list[RestingOrder], rows: dict[int, int]
    ) -> list[tuple[RestingOrder, int]]:
        fills: list[tuple[RestingOrder, int]] = []
        if not self._has_trades:
            return fills
        reached = []
        for order in orders:
            row = rows[order.market_number]
            price = self._trade_prices[row]
            if price != NO_TRADE and _lead(order, price) >= 0 and not self.crosses(order, row):
                reached.append((_lead(order, price), order, row))
        reached.sort(key=itemgetter(0), reverse=True)  # stable, so the oldest wins a tie
        taken: dict[int, int] = {}
        for lead, order, row in reached:
            traded = self._trade_sizes[row] // 1
            if lead >= self._ticks[order.market_number]:
                self._shorten(order, 0)
            available = traded - order.queue - taken.get(row, 0)
            if available > 0:
                size = int(min(available, order.remaining))
                taken[row] = taken.get(row, 0) + size
                fills.append((order, size))
            self._shorten(order, max(0, order.queue - traded))
        return fills

    def update_queue(self, order: RestingOrder, row: int) -> None:
        window = self.book.window
        if order.at_ask:  # an order that would take the ask stands on the bid side
            best, shown = window.bid[row], window.bid_size[row]
        else:
            best, shown = window.ask[row], window.ask_size[row]
        if order.queue and 0 < best < ONE:
            lead = _lead(order, best)
            if lead >= self._ticks[order.market_number]:
                self._shorten(order, 0)
            elif lead >= 0 and shown < order.queue:
                self._shorten(order, shown // 1)

    def _shorten(self, order: RestingOrder, queue: float) -> None:
        if queue < order.queue:
            order.queue, self.queue_moved = queue, True


FILL_MODELS = {"quote": QuoteModel, "queue": QueueModel}  # by `Rules.maker_fill`


def _lead(order: RestingOrder, price: int) -> int:
    """How much better than this YES price the order's own is."""
    return order.yes_limit - price if order.at_ask else price - order.yes_limit


def _new_trade_prices(rows: Block) -> NDArray[np.int32]:
    """Each row's trade price, or NO_TRADE where it only repeats the market's latest trade.

    A trade first seen after a gap in the quotes may have happened at any time, so it is not new.
    """
    prices = np.full(len(rows), NO_TRADE, np.int32)
    if rows.size.any():
        by_market, quoted = rows.market.argsort(kind="stable"), is_quoted(rows)
        row, before = by_market[1:], by_market[:-1]
        new = (rows.last[row] != rows.last[before]) | (rows.size[row] != rows.size[before])
        new &= (rows.market[row] == rows.market[before]) & quoted[row] & quoted[before]
        row = row[new & (rows.size[row] > 0)]
        prices[row] = np.rint(rows.last[row] * ONE)
    return prices

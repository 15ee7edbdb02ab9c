"""Orders against the book: placing, resting, filling and dropping them."""

import math
from array import array
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from arena.engine.trading import validation
from arena.engine.trading.account import Account, Fill
from arena.engine.trading.book import Book
from arena.engine.trading.fees import FEE_MODELS, PriceFee, VarianceFee
from arena.engine.trading.fill_models import QuoteModel
from arena.engine.trading.orders import OrderRequest, RestingOrder
from arena.engine.trading.validation import OrderRejected
from arena.engine.window import NEVER
from arena.tape.block import GRID
from seasons.rules import ONE, Rules, micros

MAX_OPEN = 100
_FEW_ROWS = 64  # below this, a plain loop beats numpy's start-up


class Broker:
    def __init__(self, rules: Rules, account: Account, book: Book, model: QuoteModel) -> None:
        self.orders: dict[object, RestingOrder] = {}  # by id, oldest first
        self.next_expiry = NEVER  # no order expires before this second
        self._account = account
        self._book = book
        self._model = model
        self._taker_fee = FEE_MODELS[rules.fee_basis](rules.taker_fee)
        self._maker_fee = FEE_MODELS[rules.fee_basis](rules.maker_fee)
        self._market_fees: dict[float, PriceFee] = {}  # by a market's own rate
        self._has_market_fees = rules.fee_basis == "variance"
        self._buffer = micros(rules.spread_buffer)
        self._serial = 0
        # Remaining size, by serial, of orders filled since the bot's last call. None if orders
        # were also placed, dropped or moved up their queue, so that all must be sent.
        self._left: dict[int, int] | None = None
        self.index_markets()

    def index_markets(self) -> None:
        """Call it when the book has gained markets, or a snapshot has replaced the orders."""
        self._model.add_markets()
        # Per market, the best YES price of the bot's own resting orders on each side.
        self._highest_bid = array("q", [0]) * len(self._book.ids)
        self._lowest_ask = array("q", [ONE]) * len(self._book.ids)
        for order in self.orders.values():
            self._watch(order)

    def place(self, ts: int, request: OrderRequest) -> None:
        """Fill what crosses the quote, and rest the remainder.

        An open order with the same market and key is cancelled, even on `OrderRejected`.
        """
        account, book, orders = self._account, self._book, self.orders
        market_id, side, outcome = request.market_id, request.side, request.outcome
        key = request.key
        self._left = None
        if type(key) is str and type(market_id) is str and (market_id, key) in orders:
            self._release(orders.pop((market_id, key)))
        row = book.open_row(market_id)

        validation.check_choices(side, outcome, key)
        buying, yes = side == "buy", outcome == "yes"
        size = validation.shares(request.size)
        can_rest = request.limit is not None
        # A market order is limited to the worst price on the grid, which any quote crosses.
        worst = ONE - GRID if buying else GRID
        limit = validation.on_grid(request.limit, buying) if can_rest else worst
        expires_at = None if request.ttl is None else ts + validation.lifetime(request.ttl)
        can_rest = can_rest and expires_at != ts
        if request.post_only not in (False, True):
            raise validation.invalid("post_only", "True or False", request.post_only)
        account.require_rate()

        window = book.window
        at_ask = buying == yes
        level = limit if yes else ONE - limit
        best = window.ask[row] if at_ask else window.bid[row]
        taken = price = fee = 0
        if best <= level if at_ask else best >= level:
            quote = best if yes else ONE - best
            if request.post_only:
                raise OrderRejected("would_cross", f"the quote is {quote / ONE:.4f}")
            taken = book.take(row, at_ask, size, dry_run=True)
            price = min(quote + self._buffer, limit) if buying else max(quote - self._buffer, limit)
            fee = self._taker_fee_in(window.market[row]).on(price, taken)
        if buying:
            account.require_room(market_id, outcome, size)
        else:
            account.require_shares(market_id, outcome, size)
        left = size - taken if can_rest else 0
        if not taken and not left:
            raise OrderRejected("no_liquidity", "nothing can fill now, and the order cannot rest")
        if left and len(orders) >= MAX_OPEN:
            raise OrderRejected("too_many_orders", f"{MAX_OPEN} orders are open")
        if buying:
            held = self._reservation(limit, left)
            needed = price * taken + fee + held
            if needed > account.cash - account.reserved:
                account.require_cash(needed)
            account.reserved += held
            account.count_bid(market_id, outcome, left)
        elif left:
            account.reserve_shares(market_id, outcome, left)

        if taken:
            book.take(row, at_ask, taken)
            account.fill(Fill(ts, market_id, side, outcome, taken, price, fee, "taker", key))
        if left:
            self._serial += 1
            order = RestingOrder(
                self._serial, market_id, side, outcome, limit, left, key, expires_at,
                math.inf, window.market[row],
            )  # fmt: skip
            orders[order.id] = order
            self._model.update_queue(order, row)
            self._model.queue_moved = False
            self._watch(order)
            if expires_at is not None and expires_at < self.next_expiry:
                self.next_expiry = expires_at

    def sweep(self, start: int, stop: int, merging: bool) -> None:
        """Fill resting orders that these rows reach. `merging` cashes YES/NO pairs each second."""
        window, model = self._book.window, self._model
        if model.window is not window:
            model.enter(window)
        market, low, high = window.market, model.low, model.high
        highest_bid, lowest_ask = self._highest_bid, self._lowest_ask
        candidates = None if stop - start < _FEW_ROWS else self._candidate_rows(start, stop)
        reached: dict[int, int] = {}
        ts = 0
        for place in range(stop - start if candidates is None else len(candidates)):
            row = start + place if candidates is None else candidates[place]
            number = market[row]
            if low[row] <= highest_bid[number] or high[row] >= lowest_ask[number]:
                if reached and window.ts[row] != ts:
                    self._fill_resting(ts, reached, merging)
                    reached = {}
                ts = window.ts[row]
                reached[number] = row
        if reached:
            self._fill_resting(ts, reached, merging)

    def cancel(self, market_id: object = None, key: object = None) -> None:
        self._drop(lambda order: market_id in (None, order.market_id) and key in (None, order.key))

    def expire(self, ts: int) -> None:
        self._drop(lambda order: order.expires_at is not None and order.expires_at <= ts)
        expiries = (o.expires_at for o in self.orders.values() if o.expires_at is not None)
        self.next_expiry = min(expiries, default=NEVER)

    def news(self, whole: bool) -> tuple[list[Any] | None, dict[int, int]]:
        """The open orders or, if only fills have changed them, the sizes that those left."""
        left, self._left = self._left, {}
        if whole or left is None:
            return [order.to_wire() for order in self.orders.values()], {}
        return None, left

    def _taker_fee_in(self, number: int) -> PriceFee:
        rate = self._book.facts[number].fee_rate if self._has_market_fees else None
        if rate is None:
            return self._taker_fee
        if rate not in self._market_fees:
            self._market_fees[rate] = VarianceFee(Decimal(str(rate)))
        return self._market_fees[rate]

    def _candidate_rows(self, start: int, stop: int) -> memoryview:
        market = self._book.window.rows.market[start:stop]
        low, high = np.asarray(self._model.low), np.asarray(self._model.high)
        reached = low[start:stop] <= np.asarray(self._highest_bid).take(market)
        reached |= high[start:stop] >= np.asarray(self._lowest_ask).take(market)
        return (reached.nonzero()[0] + start).data

    def _watch(self, order: RestingOrder) -> None:
        """Widen the range of prices that `sweep` stops at, to cover this order."""
        number = order.market_number
        if order.at_ask:
            self._highest_bid[number] = max(self._highest_bid[number], order.yes_limit)
        else:
            self._lowest_ask[number] = min(self._lowest_ask[number], order.yes_limit)

    def _fill_resting(self, ts: int, rows: dict[int, int], merging: bool) -> None:
        """`rows` has this second's row for each market in which an order may be affected."""
        model = self._model
        for number in rows:
            self._highest_bid[number], self._lowest_ask[number] = 0, ONE
        orders = [order for order in self.orders.values() if order.market_number in rows]
        for order in orders:
            if size := model.from_quote(order, rows[order.market_number]):
                self._fill(ts, order, size)
        for order, size in model.from_trades(orders, rows):
            self._fill(ts, order, size)
        for order in orders:
            if order.remaining:
                model.update_queue(order, rows[order.market_number])
                self._watch(order)
        if model.queue_moved:
            model.queue_moved, self._account.changed, self._left = False, True, None
        if merging and self._account.paired:
            self._account.merge()

    def _fill(self, ts: int, order: RestingOrder, size: int) -> None:
        account, price = self._account, order.limit
        self._release(order, order.remaining - size)
        if self._left is not None:
            self._left[order.serial] = order.remaining
        if not order.remaining:
            del self.orders[order.id]
        fee = self._maker_fee.on(price, size)
        if fee and order.side == "buy":
            # Each partial fill's fee rounds up, which can be a millionth more than was reserved.
            fee = min(fee, account.cash - account.reserved - price * size)
        market_id, side, outcome = order.market_id, order.side, order.outcome
        account.fill(Fill(ts, market_id, side, outcome, size, price, fee, "maker", order.key))

    def _drop(self, chosen: Callable[[RestingOrder], bool]) -> None:
        for order in list(filter(chosen, self.orders.values())):
            self._release(self.orders.pop(order.id))
            self._account.changed, self._left = True, None

    def _release(self, order: RestingOrder, keep: int = 0) -> None:
        """Shrink the order to `keep` shares, and free the cash or shares that the rest reserved."""
        if order.side == "sell":
            self._account.reserve_shares(order.market_id, order.outcome, keep - order.remaining)
        else:
            before = self._reservation(order.limit, order.remaining)
            self._account.reserved -= before - self._reservation(order.limit, keep)
            self._account.count_bid(order.market_id, order.outcome, keep - order.remaining)
        order.remaining = keep

    def _reservation(self, limit: int, size: int) -> int:
        return limit * size + self._maker_fee.on(limit, size)

"""Orders against the book: placing, resting, filling and dropping them."""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.engine import validation
from arena.engine.account import MAX_FILLS_A_DAY, Account
from arena.engine.book import Book
from arena.engine.validation import MAX_KEY, MAX_SIZE, Rejected
from arena.engine.window import NEVER
from arena.tape.block import GRID
from seasons.rules import ONE, Rules, micros

MAX_OPEN = 100
_FEW_ROWS = 64  # below this, a plain loop beats numpy's start-up

# An order with a key is filed under its market and key, and one without under its serial number.
Slot = tuple[str, str] | int
# What the bot is shown: a serial number, market id, side, outcome, limit, remaining, key and
# expiry. Then its slot, market number, whether it takes the ask, and its limit as a YES price.
Resting = tuple[int, str, str, str, int, int, str | None, int | None, Slot, int, bool, int]
_SHOWN = 8


class Broker:
    def __init__(self, rules: Rules, account: Account, book: Book) -> None:
        self.orders: dict[Slot, Resting] = {}  # oldest first
        self.next_expiry = NEVER  # no order's time is up before this second
        self._account = account
        self._book = book
        self._taker_fee = micros(rules.taker_fee)
        self._maker_fee = micros(rules.maker_fee)
        self._buffer = micros(rules.spread_buffer)
        self._serial = 0
        # What fills since the bot's last call have left of its orders. None after other changes.
        self._left: dict[int, int] | None = None
        # Per market, no order is crossed by an ask above the one, or a bid below the other.
        self._highest_ask = array("q", [0]) * len(book.ids)
        self._lowest_bid = array("q", [ONE]) * len(book.ids)

    def place(self, ts: int, order: list[Any]) -> None:
        """Raises `Rejected`, having done nothing but cancel the order with the same key."""
        _, market_id, side, any_size, any_limit, outcome, key, ttl, post_only, _, _, _ = order
        account, book, orders = self._account, self._book, self.orders
        self._left = None
        slot: Slot = (market_id, key)
        keyed = type(key) is str
        if keyed and type(market_id) is str and (replaced := orders.pop(slot, None)):
            self._release(replaced)
        row = book.open_row(market_id)

        buying, yes = side == "buy", outcome == "yes"
        plain_key = len(key) <= MAX_KEY if keyed else key is None
        if not (plain_key and (buying or side == "sell") and (yes or outcome == "no")):
            validation.check_words(side, outcome, key)
        plain_size = type(any_size) is int and 0 < any_size <= MAX_SIZE
        size = any_size if plain_size else validation.shares(any_size)
        can_rest = any_limit is not None
        # Any quote crosses the worst price on the grid, and no fill may be worse.
        limit = (
            validation.on_grid(any_limit, buying) if can_rest else ONE - GRID if buying else GRID
        )
        if ttl is not None:
            ttl = validation.lifetime(ttl)
            can_rest = can_rest and ttl > 0
        if post_only is not False and post_only not in (0, 1):
            raise validation.invalid("post_only", "True or False", post_only)
        if account.fills_today >= MAX_FILLS_A_DAY:
            account.require_rate()

        window = book.window
        at_ask = buying == yes
        level = limit if yes else ONE - limit
        best = window.ask[row] if at_ask else window.bid[row]
        taken = price = fee = 0
        if best <= level if at_ask else best >= level:
            quote = best if yes else ONE - best
            if post_only:
                raise Rejected("would_cross", f"the quote is {quote / ONE:.4f}")
            taken = book.take(row, at_ask, size, trying=True)
            price = min(quote + self._buffer, limit) if buying else max(quote - self._buffer, limit)
            fee = -(-price * taken * self._taker_fee // ONE)
        if not buying:
            account.require_shares(market_id, outcome, size)
        left = size - taken if can_rest else 0
        if not taken and not left:
            raise Rejected("no_liquidity", "nothing can fill now, and the order cannot rest")
        if left and len(orders) >= MAX_OPEN:
            raise Rejected("too_many_orders", f"{MAX_OPEN} orders are open")
        if buying:
            held = self._reservation(limit, left) if self._maker_fee else limit * left
            needed = price * taken + fee + held
            if needed > account.cash - account.reserved:
                account.require_cash(needed)
            account.reserved += held
        elif left:
            account.reserve_shares(market_id, outcome, left)

        number = window.market[row]
        if taken:
            book.take(row, at_ask, taken)
            account.fill((ts, market_id, side, outcome, taken, price, fee, "taker", key))
        if not left:
            return
        serial = self._serial = self._serial + 1
        if key is None:
            slot = serial
        ends = None if ttl is None else ts + ttl
        if ends is not None and ends < self.next_expiry:
            self.next_expiry = ends
        orders[slot] = (
            serial,
            market_id,
            side,
            outcome,
            limit,
            left,
            key,
            ends,
            slot,
            number,
            at_ask,
            level,
        )
        if at_ask:
            if level > self._highest_ask[number]:
                self._highest_ask[number] = level
        elif level < self._lowest_bid[number]:
            self._lowest_bid[number] = level

    def sweep(self, start: int, stop: int, merging: bool) -> None:
        """Fill the resting orders that these rows cross, second by second."""
        window = self._book.window
        market, ask, bid = window.market, window.ask, window.bid
        highest_ask, lowest_bid = self._highest_ask, self._lowest_bid
        suspects = None if stop - start < _FEW_ROWS else self._suspects(start, stop)
        crossing: dict[int, int] = {}
        ts = 0
        for place in range(stop - start if suspects is None else len(suspects)):
            row = start + place if suspects is None else suspects[place]
            number = market[row]
            if ask[row] <= highest_ask[number] or bid[row] >= lowest_bid[number]:
                if crossing and window.ts[row] != ts:
                    self._fill_resting(ts, crossing, merging)
                    crossing = {}
                ts = window.ts[row]
                crossing[number] = row
        if crossing:
            self._fill_resting(ts, crossing, merging)

    def cancel(self, market_id: object = None, key: object = None) -> None:
        self._drop(lambda order: market_id in (None, order[1]) and key in (None, order[6]))

    def expire(self, ts: int) -> None:
        self._drop(lambda order: order[7] is not None and order[7] <= ts)
        expiries = (order[7] for order in self.orders.values() if order[7] is not None)
        self.next_expiry = min(expiries, default=NEVER)

    def news(self, whole: bool) -> tuple[list[Any] | None, dict[int, int]]:
        """The open orders or, if only fills have changed them, what is left of those filled."""
        left, self._left = self._left, {}
        if whole or left is None:
            return [order[:_SHOWN] for order in self.orders.values()], {}
        return None, left

    def _suspects(self, start: int, stop: int) -> memoryview:
        rows = self._book.window.rows
        market = rows.market[start:stop]
        crossed = rows.ask[start:stop] <= np.asarray(self._highest_ask).take(market)
        crossed |= rows.bid[start:stop] >= np.asarray(self._lowest_bid).take(market)
        return (crossed.nonzero()[0] + start).data

    def _fill_resting(self, ts: int, crossing: dict[int, int], merging: bool) -> None:
        """`crossing` has this second's row for each market in which an order may fill."""
        account, book, orders = self._account, self._book, self.orders
        window = book.window
        highest_ask, lowest_bid = self._highest_ask, self._lowest_bid
        for number in crossing:
            highest_ask[number], lowest_bid[number] = 0, ONE
        for order in [order for order in orders.values() if order[9] in crossing]:
            serial, market_id, side, outcome, limit, left, key, _, slot, _, at_ask, level = order
            number = order[9]
            row = crossing[number]
            best = window.ask[row] if at_ask else window.bid[row]
            crossed = best <= level if at_ask else best >= level
            size = book.take(row, at_ask, left) if crossed else 0
            if size < left:
                if at_ask and level > highest_ask[number]:
                    highest_ask[number] = level
                elif not at_ask and level < lowest_bid[number]:
                    lowest_bid[number] = level
            if not size:
                continue
            if self._left is not None:
                self._left[serial] = left - size
            if size == left:
                del orders[slot]
            else:
                orders[slot] = (*order[:5], left - size, *order[6:])
            fee = self._maker_fee and -(-limit * size * self._maker_fee // ONE)
            if side == "sell":
                account.reserve_shares(market_id, outcome, -size)
            elif fee:
                held = self._reservation
                account.reserved -= held(limit, left) - held(limit, left - size)
                # Each part's fee rounds up, which can be a millionth more than was reserved.
                fee = min(fee, account.cash - account.reserved - limit * size)
            else:
                account.reserved -= limit * size
            account.fill((ts, market_id, side, outcome, size, limit, fee, "maker", key))
        if merging and account.paired:
            account.merge()

    def _drop(self, chosen: Callable[[Resting], bool]) -> None:
        for order in list(filter(chosen, self.orders.values())):
            self._release(self.orders.pop(order[8]))
            self._account.changed, self._left = True, None

    def _release(self, order: Resting) -> None:
        if order[2] == "sell":
            self._account.reserve_shares(order[1], order[3], -order[5])
        elif self._maker_fee:
            self._account.reserved -= self._reservation(order[4], order[5])
        else:
            self._account.reserved -= order[4] * order[5]

    def _reservation(self, limit: int, size: int) -> int:
        value = limit * size
        return value - (-value * self._maker_fee // ONE)

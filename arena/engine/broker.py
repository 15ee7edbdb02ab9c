"""Orders against the book: placing, resting, filling and dropping them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from arena.engine import terms
from arena.engine.account import MAX_FILLS_A_DAY, Account
from arena.engine.book import Book
from arena.engine.terms import MAX_KEY, MAX_SIZE, Rejected
from arena.engine.window import NEVER
from arena.tape.block import GRID
from seasons.rules import ONE, Rules, micros

MAX_OPEN = 100
_FEW_ROWS = 64  # below this, a plain loop beats numpy's start-up

# An order with a key is filed under its market and key, and one without under a number.
Slot = tuple[str, str] | int
# Slot, market id, side, outcome, limit, remaining, key, expiry, market number, whether it takes
# the ask, and its limit as a YES price. A plain tuple: quick to build, and safe for a bot to keep.
Resting = tuple[Slot, str, str, str, int, int, str | None, int | None, int, bool, int]


class Broker:
    def __init__(self, rules: Rules, account: Account, book: Book) -> None:
        self.orders: dict[Slot, Resting] = {}  # oldest first
        self.next_expiry = NEVER  # no order's time is up before this second
        self._account = account
        self._book = book
        self._taker_fee = micros(rules.taker_fee)
        self._maker_fee = micros(rules.maker_fee)
        self._buffer = micros(rules.spread_buffer)
        self._unkeyed = 0
        # What fills since the bot's last call have left of its orders. None after other changes.
        self._left: dict[Slot, int] | None = None
        # Per market, no order is crossed by an ask above the one, or a bid below the other.
        self._highest_ask = [0] * len(book.ids)
        self._lowest_bid = [ONE] * len(book.ids)

    def place(self, ts: int, order: list[Any]) -> None:
        """Raises `Rejected`, having done nothing but cancel the order with the same key."""
        _, market_id, side, size, limit, outcome, key, ttl, post_only, _, _, _ = order
        account, book, orders = self._account, self._book, self.orders
        self._left = None
        slot: Slot = (market_id, key)
        keyed = key.__class__ is str
        if keyed and market_id.__class__ is str and (replaced := orders.pop(slot, None)):
            self._release(replaced)
        row = book.open_row(market_id)

        buying, yes = side == "buy", outcome == "yes"
        plain_key = len(key) <= MAX_KEY if keyed else key is None
        if not (plain_key and (buying or side == "sell") and (yes or outcome == "no")):
            terms.check_words(side, outcome, key)
        if size.__class__ is not int or not 0 < size <= MAX_SIZE:
            size = terms.shares(size)
        can_rest = limit is not None
        # Any quote crosses the worst price on the grid, and no fill may be worse.
        limit = terms.on_grid(limit, buying) if can_rest else ONE - GRID if buying else GRID
        if ttl is not None:
            ttl = terms.lifetime(ttl)
            can_rest = can_rest and ttl > 0
        if post_only is not False and post_only not in (0, 1):
            raise terms.invalid("post_only", "True or False", post_only)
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
        if key is None:
            slot = self._unkeyed = self._unkeyed + 1
        ends = None if ttl is None else ts + ttl
        if ends is not None and ends < self.next_expiry:
            self.next_expiry = ends
        orders[slot] = (
            slot,
            market_id,
            side,
            outcome,
            limit,
            left,
            key,
            ends,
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
        rows = range(start, stop) if stop - start < _FEW_ROWS else self._suspects(start, stop)
        crossing: dict[int, int] = {}
        ts = 0
        for row in rows:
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

    def news(self, whole: bool) -> tuple[list[Resting] | None, dict[Slot, int]]:
        """The open orders or, if only fills have changed them, what is left of those filled."""
        left, self._left = self._left, {}
        if whole or left is None:
            return [*self.orders.values()], {}
        return None, left

    def _suspects(self, start: int, stop: int) -> Iterable[int]:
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
        for order in [*orders.values()]:
            if order[8] not in crossing:
                continue
            slot, market_id, side, outcome, limit, left, key, _, number, at_ask, level = order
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
                self._left[slot] = left - size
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
            self._release(self.orders.pop(order[0]))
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

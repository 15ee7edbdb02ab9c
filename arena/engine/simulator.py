"""The order of phases within a second, up to the bot's call.

A second runs every phase only when something is due in it. In the seconds between, nothing can
happen but that a row reaches a resting order, so the broker sweeps them all at once.
"""

from collections import Counter
from typing import Any

from arena.engine.calls.reply_budget import BYTES_A_SECOND, Target
from arena.engine.desk.account import DeskAccount
from arena.engine.journal import Journal
from arena.engine.trading.account import Account
from arena.engine.trading.book import Book
from arena.engine.trading.broker import Broker
from arena.engine.trading.event_ledger import EventLedger
from arena.engine.trading.fill_models import FILL_MODELS
from arena.engine.trading.orders import OrderRequest
from arena.engine.trading.validation import OrderRejected, invalid
from arena.engine.trading.valuations import Valuations
from arena.engine.window import NEVER, Window
from arena.tape.block import TapeSource, round_up
from seasons.rules import DAY, HOUR, Rules, micros
from zorlek.sdk.orders import Order
from zorlek.sdk.wire import MAX_ITEMS, News


class Simulator:
    def __init__(
        self,
        tape: TapeSource,
        rules: Rules,
        desk_id: str | None,
        journal: Journal,
        sample_every: int,
    ) -> None:
        self.account = Account(micros(rules.starting_cash), journal, rules.max_position)
        self.book = Book()
        self.book.add_markets(tape.markets)
        fill_model = FILL_MODELS[rules.maker_fill](self.book)
        self.broker = Broker(rules, self.account, self.book, fill_model)
        self.desk_account = DeskAccount(desk_id, self.account, self.book, journal)
        self.valuations = Valuations(
            rules, self.account, self.book, journal, tape.first_ts, sample_every
        )
        self.ledger = EventLedger(self.account, self.book, tape.markets)
        self.rejections: Counter[str] = Counter()
        self.rejection_examples: dict[str, str] = {}  # each code's first message
        self.due = NEVER  # the next second that needs every phase
        self.orders_at = NEVER  # when the bot's next orders arrive
        self.delay = round_up(rules.order_delay_s, tape.step)
        self._journal = journal
        self._markets, self._last_ts = tape.markets, tape.last_ts
        self._orders: list[list[Any]] = []
        self._later_orders: list[tuple[int, list[list[Any]]]] = []  # with when they arrive
        self._unseen_rejections: list[tuple[Any, str, str]] = []
        self._opened = -NEVER
        self._fixed = [NEVER]  # hours, samples, resolutions and outages to come, latest first
        self._resolutions: dict[int, list[int]] = {}
        self._outages: set[int] = set()

    def enter(self, window: Window) -> None:
        book = self.book
        self.ledger.read_fills()
        if len(book.ids) < len(self._markets):  # a live tape has grown
            book.add_markets(self._markets)
            self.broker.index_markets()
        book.window, book.stop = window, window.opening
        self._resolutions, self._outages = {}, window.outages()
        by_id = sorted((book.ids[window.market[row]], row) for row in window.payout_rows())
        for _, row in by_id:
            if row >= window.opening:
                self._resolutions.setdefault(window.ts[row], []).append(row)
        first, after, every = window.first_ts, window.last_ts + 1, self.valuations.sample_every
        hours = range(first + -first % HOUR, after, HOUR)
        samples = range(first + (-1 - first) % every, after, every)
        fixed = {*hours, *samples, *self._resolutions, *self._outages, self._last_ts, NEVER}
        self._fixed = sorted(fixed, reverse=True)
        self._schedule()

    def submit(self, ts: int, orders: list[list[Any]]) -> None:
        """Queue the orders that the bot returned at `ts`, for the book after the delay."""
        if self.orders_at == NEVER:
            self._orders, self.orders_at = orders, ts + self.delay
            self.due = min(self.due, self.orders_at)
        else:
            self._later_orders.append((ts + self.delay, orders))

    def forget(self, market_id: str) -> None:
        """A market has paid and left the bot's state."""
        self.account.forget(market_id)
        self.book.note_left(market_id)

    def reach(self, ts: int, stop: int) -> None:
        """Complete every second up to and including `ts`, whose rows end at `stop`."""
        book = self.book
        while self.due <= ts:
            if self._opened != self.due:
                self.open(self.due, stop if self.due == ts else book.window.stop_after(self.due))
            self._finish(self.due)
        if book.stop < stop:
            if self.broker.orders:
                self.broker.sweep(book.stop, stop, True)
            book.stop = stop

    def open(self, ts: int, stop: int) -> None:
        """Run the phases of second `ts` that precede the desk. Earlier seconds must be complete."""
        book, broker = self.book, self.broker
        fixed = ts == self._fixed[-1]
        if fixed or (broker.orders and book.stop < stop and book.window.ts[book.stop] < ts):
            start = book.window.stop_after(ts - 1)
            if broker.orders:
                broker.sweep(book.stop, start, True)
            book.stop = start
        if fixed:
            if ts % HOUR == 0:
                book.restore_depth()
            for row in self._resolutions.get(ts, ()):
                self._resolve(ts, book.ids[book.window.market[row]], book.window.payout[row])
        if broker.orders:
            broker.sweep(book.stop, stop, False)
        book.stop = stop
        if ts == self.orders_at:
            self._apply(ts)
        self.due = self._opened = ts

    def refuse(self, ts: int, offer_id: str, why: OrderRejected) -> None:
        """Reject an acceptance that the desk could not settle."""
        del self.desk_account.accepting[offer_id]
        self._journal.write(ts, "refused", offer_id=offer_id, code=why.code, message=why.message)
        self._report(tuple(Order.accept(offer_id)), why)

    def cancel_targets(self) -> list[Target]:
        """The market and key of every order and offer that is open or on its way."""
        replies = [self._orders, *(orders for _, orders in self._later_orders)]
        coming = [OrderRequest(fields) for orders in replies for fields in orders]
        return [
            *((order.market_id, order.key) for order in coming if order.kind != "cancel"),
            *((order.market_id, order.key) for order in self.broker.orders.values()),
            *self.desk_account.targets(),
        ]

    def report_dropped(self, count: int) -> None:
        """These orders were not stored, so the bot is told of them all in one rejection."""
        why = f"{count} orders were dropped: replies may average {BYTES_A_SECOND:,} bytes a second"
        self._report(tuple(Order("dropped")), OrderRejected("rate_limited", why))
        self.rejections["rate_limited"] += count - 1

    def withdraw(self, ts: int) -> None:
        """Cancel the open and queued orders and offers of a bot that stops after second `ts`."""
        self._orders, self._later_orders, self.orders_at = [], [], NEVER
        self.broker.cancel()
        self.desk_account.cancel(ts + 1)
        self.desk_account.accepting.clear()
        self.account.merge()
        self.valuations.value(ts)
        self._schedule()

    def news(self, whole: bool = False, extras: dict[str, Any] | None = None) -> News:
        """What has changed since the bot's last call or, if `whole`, the entire account too."""
        account = self.account
        account.changed = False
        moved = account.positions if whole else account.moved
        positions = {market_id: position.to_wire() for market_id, position in moved.items()}
        fills = [tuple(fill) for fill in account.unseen_fills]
        account.moved, account.unseen_fills = {}, []
        rejections, self._unseen_rejections = self._unseen_rejections, []
        if self.desk_account.changed:
            extras = self.desk_account.news() | (extras or {})
        orders, left = self.broker.news(whole)
        return (account.cash, account.reserved, positions, orders, left, fills, rejections, extras)

    def _finish(self, ts: int) -> None:
        if ts >= self.broker.next_expiry:
            self.broker.expire(ts)
        if ts >= self.desk_account.next_expiry:
            self.desk_account.expire(ts)
        if ts in self._outages:
            self.broker.cancel()
            self.desk_account.lapse()
        if self.account.paired:
            self.account.merge()
        if ts == self._fixed[-1]:
            self._fixed.pop()
            last = ts == self._last_ts
            if last or (ts + 1) % self.valuations.sample_every == 0:
                self.valuations.value(ts)
            if last or (ts + 1) % DAY == 0:
                self.valuations.close(ts, self.desk_account.gain)
                self.ledger.close_events(ts)
        self._schedule()

    def _schedule(self) -> None:
        self.due = min(
            self._fixed[-1], self.orders_at, self.broker.next_expiry, self.desk_account.next_expiry
        )

    def _resolve(self, ts: int, market_id: str, payout: int) -> None:
        self.broker.cancel(market_id)
        self.desk_account.lapse(market_id)
        self.account.pay_out(ts, market_id, payout)
        self.ledger.pay_out(ts, market_id, payout)

    def _apply(self, ts: int) -> None:
        orders, later = self._orders, self._later_orders
        self.orders_at, self._orders = later.pop(0) if later else (NEVER, [])
        self.account.changed = True
        rejected = []
        for index, fields in enumerate(orders):
            request = OrderRequest(fields)
            try:
                if index == MAX_ITEMS:
                    raise OrderRejected(
                        "too_many_orders", f"all after the first {index} were dropped"
                    )
                if request.kind == "book":
                    self.broker.place(ts, request)
                else:
                    self._apply_other(ts, request)
            except OrderRejected as why:
                rejected.append((index, why.code))
                self._report(fields, why)
        if rejected:
            self._journal.write(ts, "rejected", items=rejected)

    def _apply_other(self, ts: int, request: OrderRequest) -> None:
        if request.kind == "cancel":
            self.broker.cancel(request.market_id, request.key)
            self.desk_account.cancel(ts, request.market_id, request.key)
        elif request.kind == "offer":
            self.desk_account.offer(ts, request)
        elif request.kind == "accept":
            self.desk_account.accept(ts, request.offer_id)
        else:
            raise invalid("an order", "built by one of Order's methods", request.kind)

    def _report(self, order: Any, why: OrderRejected) -> None:
        self.rejections[why.code] += 1
        self.rejection_examples.setdefault(why.code, why.message)
        self._unseen_rejections.append((order, why.code, why.message))
        self.account.changed = True

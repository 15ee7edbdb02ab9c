"""Polymarket's live feed, as a `Stream`.

A second is closed only once something shows that the books were right in it: a later event, or
REST books that agree. When the feed turns out to have failed, the outage therefore begins where
that evidence ends, and not where the failure was noticed.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from arena.feeds.order_book import NO_QUOTE
from arena.feeds.polymarket import events
from arena.feeds.polymarket.addresses import Addresses
from arena.feeds.polymarket.checks import BookCheck, BookReport, ResultCheck
from arena.feeds.polymarket.connection import Connection, Dropped
from arena.feeds.polymarket.rest import Rest
from arena.feeds.row_builder import CapturingRowBuilder
from zorlek.lib.http import RetryPolicy

POLL = 0.1
STALL = 5  # a longer gap between steps, in seconds, means that frames may have been missed
PATIENCE = 15  # seconds without an event or a book check before the connection is dropped

logger = logging.getLogger(__name__)


class MarketStream:
    def __init__(
        self,
        addresses: Addresses,
        builder: CapturingRowBuilder,
        last_ts: int,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.builder, self.last_ts, self.clock = builder, last_ts, clock
        self.connection = Connection(addresses.socket_url)
        # One attempt, since the checks repeat on their own schedule.
        self.rest = Rest(addresses, RetryPolicy(attempts=1))
        self.executor = ThreadPoolExecutor(2, "polymarket-rest")
        self.book_check = BookCheck(self.rest, self.executor)
        self.result_check = ResultCheck(self.rest, self.executor)
        self.skipped: Counter[str] = Counter()
        self.alive_at: float | None = None
        self.stepped_at = self.data_at = self.checked_at = clock()

    def close(self) -> None:
        self.connection.close()
        self.executor.shutdown(wait=False, cancel_futures=True)
        self.rest.close()

    def step(self, timeout: float = POLL) -> None:
        """Wait for one frame at most, and do whatever is due."""
        try:
            frame = self.connection.receive(self.clock(), timeout)
            now, before = self.clock(), self.stepped_at
            self.stepped_at = now
            if self.connection.socket and now - before > STALL:
                raise Dropped(f"the recorder stood still for {now - before:.0f} seconds")
            if frame is not None:
                self._on_frame(frame, now)
            # On a busy feed the rest is done a few times a second, not for every frame.
            if frame is None or now // POLL != before // POLL:
                self._run_checks(now)
        except Dropped as reason:
            logger.warning("The feed has no quotes until it reconnects: %s", reason)
            self.builder.blank()
            self.connection.back_off(self.clock())

    def _on_frame(self, frame: str, now: float) -> None:
        heard = events.parse(frame, self.skipped)
        # The heartbeat and news of other markets go on through a freeze, so they prove nothing.
        if any(map(self.builder.market_of, heard)):
            self.data_at = self.alive_at = now
            self._advance(now)
        self.builder.add_frame(frame)
        for event in heard:
            self.builder.apply(event)

    def _run_checks(self, now: float) -> None:
        markets = self.builder.open_markets()
        if all(market.book.quote() == NO_QUOTE for market in markets):
            self._advance(now)  # there is no quote to be wrong about
        elif now - max(self.data_at, self.checked_at) > PATIENCE:
            raise Dropped("the socket is silent and its books cannot be checked")
        if not markets:
            self.alive_at = now
            self.connection.close()
            return
        if self.builder.second > self.last_ts:
            return
        for market_id, payout in self.result_check.poll(markets, now).items():
            self.builder.pay(market_id, payout)
        tokens = [token for market in markets for token in market.listing.tokens]
        if self.connection.socket:
            self.connection.follow(tokens)
            if report := self.book_check.poll(markets, now, self.data_at):
                self._on_book_check(report)
        elif now >= self.connection.retry_at:
            self.connection.open(tokens, now)
            self.stepped_at = self.clock()
            self.book_check.reset(self.stepped_at)

    def _on_book_check(self, report: BookReport) -> None:
        quoted = [m for m in self.builder.open_markets() if m.book.quote() != NO_QUOTE]
        # A market that the socket merely leaves out must not take the others down with it.
        frozen = not quoted or any(market in quoted for market in report.stale)
        for market in report.stale:
            self.builder.blank(market.listing.market_id)
        self.checked_at = report.asked_at
        self._advance(report.asked_at)
        if not report.stale:
            self.alive_at = max(self.alive_at or 0, report.asked_at)
        elif frozen and self.data_at < report.asked_at:
            raise Dropped("the socket is silent while the REST books move")
        else:
            self.connection.refresh([token for m in report.stale for token in m.listing.tokens])

    def _advance(self, now: float) -> None:
        self.builder.advance(min(int(now), self.last_ts + 1))

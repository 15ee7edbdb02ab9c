"""Records the live feed.

A second is closed only once something shows that the books were right in it: a later event, or
REST books that agree. When the feed turns out to have failed, the outage therefore begins where
that evidence ends, and not where the failure was noticed.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from arena.feeds.polymarket import events
from arena.feeds.polymarket.addresses import Addresses
from arena.feeds.polymarket.capture_writer import CapturedBlock, CapturingRowBuilder
from arena.feeds.polymarket.checks import BookCheck, ResultCheck, Verdict
from arena.feeds.polymarket.connection import Connection, Dropped
from arena.feeds.polymarket.price_levels import NO_QUOTE
from arena.feeds.polymarket.rest import Rest

POLL = 0.1
STALL = 5  # seconds between steps, past which this process was not really listening
PATIENCE = 15  # seconds that quotes wait for evidence

logger = logging.getLogger(__name__)


class Recorder:
    def __init__(
        self,
        venue: Addresses,
        recording: CapturingRowBuilder,
        last_ts: int,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.recording, self.last_ts, self.clock = recording, last_ts, clock
        self.connection = Connection(venue.socket_url)
        self.rest = Rest(venue)
        self.executor = ThreadPoolExecutor(2, "polymarket-rest")
        self.book_check = BookCheck(self.rest, self.executor)
        self.result_check = ResultCheck(self.rest, self.executor)
        self.skipped: Counter[str] = Counter()
        self.alive_at: float | None = None
        self.stepped_at = self.data_at = self.checked_at = clock()

    def run(self, stop: Event, seal_seconds: int) -> Iterator[CapturedBlock]:
        """Consecutive stretches of tape, until its last second or until `stop` is set."""
        recording = self.recording
        try:
            while recording.second <= self.last_ts and not stop.is_set():
                self.step()
                if recording.second - recording.untaken >= seal_seconds:
                    yield recording.stretch()
            if recording.second > recording.untaken:
                yield recording.stretch()
        finally:
            self.close()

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
                self._hear(frame, now)
            # On a busy feed the rest is done a few times a second, not for every frame.
            if frame is None or now // POLL != before // POLL:
                self._keep_watch(now)
        except Dropped as reason:
            logger.warning("The feed has no quotes until it reconnects: %s", reason)
            self.recording.blank()
            self.connection.back_off(self.clock())

    def _hear(self, frame: str, now: float) -> None:
        heard = events.parse(frame, self.skipped)
        # The heartbeat and news of other markets go on through a freeze, so they prove nothing.
        if any(map(self.recording.market_of, heard)):
            self.data_at = self.alive_at = now
            self._advance(now)
        self.recording.witness(frame)
        for event in heard:
            self.recording.apply(event)

    def _keep_watch(self, now: float) -> None:
        markets = self.recording.open_markets()
        if all(market.book.quote() == NO_QUOTE for market in markets):
            self._advance(now)  # there is no quote to be wrong about
        elif now - max(self.data_at, self.checked_at) > PATIENCE:
            raise Dropped("the socket is silent and its books cannot be checked")
        if not markets:
            self.alive_at = now
            self.connection.close()
            return
        if self.recording.second > self.last_ts:
            return
        for market_id, payout in self.result_check.poll(markets, now).items():
            self.recording.pay(market_id, payout)
        if self.connection.socket:
            if verdict := self.book_check.poll(markets, now, self.data_at):
                self._act_on(verdict)
        elif now >= self.connection.retry_at:
            self.connection.open([token for m in markets for token in m.listing.tokens], now)
            self.stepped_at = self.clock()
            self.book_check.reset(self.stepped_at)

    def _act_on(self, verdict: Verdict) -> None:
        quoted = [m for m in self.recording.open_markets() if m.book.quote() != NO_QUOTE]
        # A market that the socket merely leaves out must not take the others down with it.
        frozen = not quoted or any(market in quoted for market in verdict.stale)
        for market in verdict.stale:
            self.recording.blank(market.listing.market_id)
        self.checked_at = verdict.asked_at
        self._advance(verdict.asked_at)
        if not verdict.stale:
            self.alive_at = max(self.alive_at or 0, verdict.asked_at)
        elif frozen and self.data_at < verdict.asked_at:
            raise Dropped("the socket is silent while the REST books move")
        else:
            self.connection.refresh([token for m in verdict.stale for token in m.listing.tokens])

    def _advance(self, now: float) -> None:
        self.recording.advance(min(int(now), self.last_ts + 1))

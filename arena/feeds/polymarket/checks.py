"""Second opinions over HTTP, asked in the background so that the socket is always being read."""

import logging
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import NamedTuple

from arena.feeds.polymarket.events import Snapshot
from arena.feeds.polymarket.price_levels import NO_QUOTE, PriceLevels
from arena.feeds.polymarket.rest import Rest
from arena.feeds.polymarket.row_builder import LiveMarket
from zorlek.lib.errors import PlatformError

QUIET = 2  # seconds without data before the books are checked
BOOKS_EVERY = 10  # even on a busy feed, where one market can stick or miss a change
GRACE = 1  # for the socket to bring a change that the REST book showed first
RESULTS_EVERY = 300
RESULTS_WHEN_EMPTY = 15  # an empty book is how a resolution looks, announced or not

logger = logging.getLogger(__name__)


class Verdict(NamedTuple):
    """All books but the `stale` ones were right at `asked_at`."""

    asked_at: float
    stale: list[LiveMarket]


@dataclass
class _Question:
    reply: Future[dict[str, Snapshot]]
    events: list[tuple[LiveMarket, int]]
    answered_at: float | None = None


class BookCheck:
    """Tells a frozen feed from a quiet one, which the heartbeat cannot."""

    def __init__(self, rest: Rest, executor: Executor) -> None:
        self.rest, self.executor = rest, executor
        self.asked_at = 0.0
        self.question: _Question | None = None

    def reset(self, now: float) -> None:
        self.asked_at, self.question = now, None

    def poll(self, markets: list[LiveMarket], now: float, data_at: float) -> Verdict | None:
        question = self.question
        if question is None:
            if now >= min(max(data_at, self.asked_at) + QUIET, self.asked_at + BOOKS_EVERY):
                reply = self.executor.submit(
                    self.rest.books, [m.listing.yes_token for m in markets]
                )
                self.asked_at = now
                self.question = _Question(reply, [(market, market.events) for market in markets])
            return None
        if not question.reply.done():
            return None
        question.answered_at = question.answered_at or now
        try:
            books = question.reply.result()
        except PlatformError as error:
            logger.info("The books could not be checked: %s", error)
            self.question = None
            return None
        silent = [m for m, events in question.events if m.events == events and m.payout is None]
        stale = [m for m in silent if _differs(m.book, books.get(m.listing.yes_token))]
        if stale and now < question.answered_at + GRACE:
            return None
        self.question = None
        return Verdict(self.asked_at, stale)


class ResultCheck:
    """Only Gamma's word pays a market out: the feed's own announcement may never come."""

    def __init__(self, rest: Rest, executor: Executor) -> None:
        self.rest, self.executor = rest, executor
        self.asked_at = 0.0
        self.reply: Future[dict[str, float]] | None = None
        self.empty: set[str] = set()

    def poll(self, markets: list[LiveMarket], now: float) -> dict[str, float]:
        if self.reply is None:
            empty = {m.listing.market_id for m in markets if m.book.quote() == NO_QUOTE}
            pause = QUIET if empty - self.empty else RESULTS_WHEN_EMPTY if empty else RESULTS_EVERY
            self.empty &= empty
            if now >= self.asked_at + pause:
                self.asked_at, self.empty = now, empty
                self.reply = self.executor.submit(self.rest.payouts, [m.listing for m in markets])
        elif self.reply.done():
            reply, self.reply = self.reply, None
            try:
                return reply.result()
            except PlatformError as error:
                logger.warning("Resolutions could not be checked: %s", error)
        return {}


def _differs(ours: PriceLevels, snapshot: Snapshot | None) -> bool:
    theirs = PriceLevels()
    if snapshot:
        if snapshot.ms is not None and snapshot.ms < max(ours.ms.values()):
            return False  # it is the REST book that lags
        theirs.apply(snapshot, is_yes=True)
    return ours.quote()[:2] != theirs.quote()[:2]

"""Checks books and resolutions over HTTP, in the background so that the socket is still read."""

import logging
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import NamedTuple

from arena.feeds.order_book import NO_QUOTE, BookSnapshot, PriceLevels
from arena.feeds.polymarket.rest import Rest
from arena.feeds.row_builder import LiveMarket
from zorlek.lib.errors import PlatformError

QUIET = 2  # seconds without data before the books are checked
BOOKS_EVERY = 10  # even on a busy feed, where one market can stick or miss a change
GRACE = 1  # for the socket to bring a change that the REST book showed first
RESULTS_EVERY = 300
RESULTS_WHEN_EMPTY = 15  # an empty book is how a resolution looks, announced or not

logger = logging.getLogger(__name__)


class BookReport(NamedTuple):
    """All books but the `stale` ones were right at `asked_at`."""

    asked_at: float
    stale: list[LiveMarket]


@dataclass
class _BookRequest:
    reply: Future[dict[str, BookSnapshot]]
    events: list[tuple[LiveMarket, int]]
    answered_at: float | None = None


class BookCheck:
    """Compares our books with the REST books, since a frozen feed still answers heartbeats."""

    def __init__(self, rest: Rest, executor: Executor) -> None:
        self.rest, self.executor = rest, executor
        self.asked_at = 0.0
        self.request: _BookRequest | None = None

    def reset(self, now: float) -> None:
        self.asked_at, self.request = now, None

    def poll(self, markets: list[LiveMarket], now: float, data_at: float) -> BookReport | None:
        request = self.request
        if request is None:
            if now >= min(max(data_at, self.asked_at) + QUIET, self.asked_at + BOOKS_EVERY):
                reply = self.executor.submit(
                    self.rest.books, [m.listing.yes_token for m in markets]
                )
                self.asked_at = now
                self.request = _BookRequest(reply, [(market, market.events) for market in markets])
            return None
        if not request.reply.done():
            return None
        request.answered_at = request.answered_at or now
        try:
            books = request.reply.result()
        except PlatformError as error:
            logger.info("The books could not be checked: %s", error)
            self.request = None
            return None
        silent = [m for m, events in request.events if m.events == events and m.payout is None]
        stale = [m for m in silent if _differs(m.book, books.get(m.listing.yes_token))]
        if stale and now < request.answered_at + GRACE:
            return None
        self.request = None
        return BookReport(self.asked_at, stale)


class ResultCheck:
    """Polls Gamma for payouts, because the feed's own announcement may never come."""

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


def _differs(ours: PriceLevels, snapshot: BookSnapshot | None) -> bool:
    theirs = PriceLevels()
    if snapshot:
        if snapshot.ms is not None and snapshot.ms < max(ours.ms.values()):
            return False  # it is the REST book that lags
        theirs.apply(snapshot, is_yes=True)
    return ours.quote()[:2] != theirs.quote()[:2]

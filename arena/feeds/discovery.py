"""Adds each series' new markets to a live stream as they become due. It needs no database."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from arena.feeds.listings import Listing
from arena.feeds.row_builder import CapturingRowBuilder
from arena.feeds.series import TRADES_ON_FOR, Series
from arena.feeds.venue import Stream, Venue
from zorlek.lib.errors import PlatformError

LIST_EVERY = 60
RETRY_AFTER = 10

logger = logging.getLogger(__name__)


@dataclass
class _Watch:
    series: Series
    # Kept while the venue is down, so markets that were listed ahead still join on time.
    upcoming: list[Listing] = field(default_factory=list)
    ask_at: float = 0
    failing_since: float | None = None
    reply: Future[list[Listing]] | None = None


class SeriesStream:
    """The venue's stream, with the markets of `series` that end by `ends_by` joining it."""

    def __init__(
        self,
        venue: Venue,
        stream: Stream,
        builder: CapturingRowBuilder,
        series: Sequence[Series],
        ends_by: int,
    ) -> None:
        self.venue, self.stream, self.builder = venue, stream, builder
        self.ends_by = ends_by
        self.skipped = stream.skipped
        self.watches = [_Watch(each) for each in series]
        self._executor = ThreadPoolExecutor(4, "series")
        self._looked_at = 0
        self._was_full = False

    @property
    def alive_at(self) -> float | None:
        """With no market open the socket is idle, so failed listings count as the outage."""
        failing = [watch.failing_since for watch in self.watches if watch.failing_since]
        if failing and not self.builder.open_markets():
            return min(failing)
        return self.stream.alive_at

    def step(self) -> None:
        if (now := int(time.time())) != self._looked_at:
            self._looked_at = now
            self.look(now)
        self.stream.step()

    def look(self, now: int) -> None:
        """Markets that find the tape full wait for room, the earliest first."""
        for watch in self.watches:
            self._refresh(watch, now)
        due = [
            listing
            for watch in self.watches
            for listing in watch.upcoming
            if (listing.enters_ts or 0) <= now and not self.builder.knows(listing)
        ]
        due.sort(key=lambda listing: (listing.enters_ts or 0, listing.market_id))
        room = self.builder.room
        for listing in due[:room]:
            self.builder.join(listing)
        if len(due) > room and not self._was_full:
            logger.warning("The tape is full, so %d markets wait for room.", len(due) - room)
        self._was_full = len(due) > room

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        self.stream.close()

    def _refresh(self, watch: _Watch, now: int) -> None:
        if watch.reply is None and now >= watch.ask_at:
            ending = range(min(now, self.ends_by) - TRADES_ON_FOR, self.ends_by + 1)
            ask = self.venue.series_markets
            watch.reply = self._executor.submit(ask, watch.series, ending, only_open=True)
        elif watch.reply and watch.reply.done():
            reply, watch.reply = watch.reply, None
            try:
                watch.upcoming = [listing for listing in reply.result() if listing.tradable]
                watch.ask_at, watch.failing_since = now + LIST_EVERY, None
            except PlatformError as error:
                logger.warning("New markets of %s cannot be found: %s", watch.series.slug, error)
                watch.ask_at, watch.failing_since = now + RETRY_AFTER, watch.failing_since or now


def open_stream(
    venue: Venue,
    builder: CapturingRowBuilder,
    last_ts: int,
    series: Sequence[Series],
    ends_by: int | None = None,
) -> Stream:
    """A feed of the builder's markets and of `series`. By default those end with the tape."""
    stream = venue.stream(builder, last_ts)
    if not series:
        return stream
    return SeriesStream(venue, stream, builder, series, ends_by or last_ts + 1)

"""Records a venue's live stream as tape blocks. It needs no database."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event

from arena.feeds.discovery import open_stream
from arena.feeds.listings import Listing
from arena.feeds.row_builder import CapturedBlock, CapturingRowBuilder
from arena.feeds.series import Series
from arena.feeds.venue import Stream, Venue
from arena.tape.block import Block, MarketInfo, Origin
from arena.tape.signals import NO_SIGNALS
from arena.tape.slices import cut
from seasons.rules import DAY
from zorlek.lib.errors import Refused

FLUSH_SECONDS = 10
RECORDED_AHEAD = 31 * DAY


def record(
    stream: Stream, builder: CapturingRowBuilder, last_ts: int, stop: Event, block_seconds: int
) -> Iterator[CapturedBlock]:
    """Consecutive blocks, until second `last_ts` or until `stop` is set."""
    with closing(stream):
        while builder.second <= last_ts and not stop.is_set():
            stream.step()
            if builder.second - builder.untaken >= block_seconds:
                yield builder.take_captured()
        if builder.second > builder.untaken:
            yield builder.take_captured()


class LiveTape:
    """A tape that is recorded as it is read, so it can be read once. Setting `stop` ends it.

    The markets of `series` join `markets` as they get their first quotes. `on_block` is
    given each new block, with the markets so far.
    """

    def __init__(
        self,
        venue: Venue,
        listings: Sequence[Listing],
        seconds: int,
        stop: Event,
        frames: Path | None,
        series: Sequence[Series] = (),
        block_seconds: int = FLUSH_SECONDS,
    ) -> None:
        self.first_ts = int(time.time()) + 1
        self.last_ts = self.first_ts + seconds - 1
        self.origin = Origin(source=f"Recorded from {venue.name}'s live feed.")
        self.step, self.signals = 1, NO_SIGNALS
        self.builder = CapturingRowBuilder(sorted(listings), self.first_ts)
        self.markets = self.builder.infos
        # Most markets outlast a recording, so those that end after it are included.
        ends_by = self.last_ts + RECORDED_AHEAD
        self.stream = open_stream(venue, self.builder, self.last_ts, series, ends_by)
        self.stop, self.frames, self.block_seconds = stop, frames, block_seconds
        self.on_block: Callable[[Block, Mapping[str, MarketInfo]], None] = lambda *_: None

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        self._append_frames(b"")  # a path that cannot be written fails before anything is recorded
        for block, frames, _ in record(
            self.stream, self.builder, self.last_ts, self.stop, self.block_seconds
        ):
            self._append_frames(frames)
            self.on_block(block, self.markets)
            yield from cut([block], since)
        self.last_ts = self.builder.second - 1
        if self.last_ts < self.first_ts:
            raise Refused("It was stopped before a whole second was recorded.")
        if not self.markets:
            raise Refused("No market of those series had a quote in that time.")

    def _append_frames(self, frames: bytes) -> None:
        if self.frames:
            with self.frames.open("ab") as file:
                file.write(frames)

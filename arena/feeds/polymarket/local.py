"""Recording on a builder's own machine, with no database."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event

from arena.feeds.polymarket.addresses import Addresses
from arena.feeds.polymarket.capture_writer import CapturingRowBuilder
from arena.feeds.polymarket.listings import Listing
from arena.feeds.polymarket.recorder import Recorder
from arena.tape.block import Block, Origin
from arena.tape.slices import cut
from zorlek.lib.errors import Refused

FLUSH_SECONDS = 10


class LiveTape:
    """A tape that is recorded as it is read, so it can be read once. Setting `stop` ends it."""

    origin = Origin(source="Recorded from Polymarket's live feed.")

    def __init__(
        self,
        venue: Addresses,
        listings: Sequence[Listing],
        seconds: int,
        stop: Event,
        frames: Path | None,
    ) -> None:
        self.first_ts = int(time.time()) + 1
        self.last_ts = self.first_ts + seconds - 1
        self.markets = {listing.market_id: listing.info for listing in sorted(listings)}
        self.recorder = Recorder(venue, CapturingRowBuilder(listings, self.first_ts), self.last_ts)
        self.stop, self.frames = stop, frames

    @property
    def skipped(self) -> Counter[str]:
        return self.recorder.skipped

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        self._keep(b"")  # a path that cannot be written fails before anything is recorded
        for block, frames in self.recorder.run(self.stop, FLUSH_SECONDS):
            self._keep(frames)
            yield from cut([block], since)
        self.last_ts = self.recorder.recording.second - 1
        if self.last_ts < self.first_ts:
            raise Refused("It was stopped before a whole second was recorded.")

    def _keep(self, frames: bytes) -> None:
        if self.frames:
            with self.frames.open("ab") as file:
                file.write(frames)

from concurrent.futures import wait
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed

from arena.feeds.discovery import SeriesStream
from arena.feeds.polymarket.gamma import listings_of, parse_series
from arena.feeds.polymarket.stream import MarketStream
from arena.feeds.row_builder import CapturingRowBuilder
from arena.feeds.venue import current_venue
from tests.support.polymarket import ECHO
from tests.support.tapes import rows_of

PATIENCE = 180
ROLLING_ENDS = 1_800_100_000


class Rig:
    """A real recorder on the loopback venue, with a clock that the test moves."""

    def __init__(self, venue, listings, first_ts, series=()):
        self.venue, self.now = venue, first_ts + 0.25
        self.recording = CapturingRowBuilder(listings, first_ts)
        self.recorder = MarketStream(venue.addresses, self.recording, 10**10, lambda: self.now)
        self.finder = SeriesStream(
            current_venue(), self.recorder, self.recording, series, ROLLING_ENDS
        )
        self.stretches = []
        self.settle()

    def settle(self):
        """Let everything in flight arrive, while no time passes."""
        recorder = self.recorder
        self._find_markets()
        for _ in range(2):  # what the first round sets off, the second takes in
            self._drain()
            asked = [
                recorder.result_check.reply,
                getattr(recorder.book_check.request, "reply", None),
            ]
            for reply in filter(None, asked):
                reply.exception(PATIENCE)
            recorder.step(0)

    def _find_markets(self):
        self.finder.look(int(self.now))
        wait(filter(None, (watch.reply for watch in self.finder.watches)), PATIENCE)
        self.finder.look(int(self.now))
        if self.finder.watches:
            self.recorder.step(0)

    def _drain(self):
        """The venue echoes a marker, which queues behind all that it has sent so far."""
        connection, skipped = self.recorder.connection, self.recorder.skipped
        if connection.socket and not self.venue.mute:
            with suppress(ConnectionClosed):
                connection.socket.send(ECHO)
            echoes = skipped["unknown"]
            while connection.socket and skipped["unknown"] == echoes:
                self.recorder.step(PATIENCE)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self.settle()

    def rows(self):
        if self.recording.second > self.recording.untaken:
            self.stretches.append(self.recording.take_captured())
        return rows_of(self.recording, [stretch.block for stretch in self.stretches])

    def quotes(self):
        return [(row.ts, row.bid, row.ask) for row in self.rows()]


@pytest.fixture
def record(venue):
    rigs = []

    def start(listings=None, first_ts=1000):
        """It follows the venue's series or, if there are none, all of its markets."""
        series = parse_series(venue.series.values())
        listings = [] if series else listings or listings_of(venue.records.values())
        rigs.append(Rig(venue, listings, first_ts, series))
        return rigs[-1]

    yield start
    for rig in rigs:
        rig.finder.close()

"""A second venue is one class and one line in VENUES."""

import time
from collections import Counter
from threading import Event

import pytest

from arena.feeds.jobs import prepare_feeds
from arena.feeds.listings import Listing
from arena.feeds.order_book import BookSnapshot
from arena.feeds.recorder import LiveTape
from arena.feeds.venue import VENUES, Fetched, current_venue
from arena.tape.files import open_tape
from arena.tape.memory import tape_of
from tests.support.rows import make_season
from tests.support.tapes import rows_of
from zorlek.cli.tape.fetch import fetch
from zorlek.lib.errors import InputError


class CoinStream:
    """Quotes 0.49 to 0.51 for a second, then pays out."""

    def __init__(self, builder):
        self.builder, self.first_ts = builder, builder.second
        self.alive_at, self.skipped = time.time(), Counter()

    def step(self):
        if self.builder.second == self.first_ts:
            self.builder.apply(BookSnapshot("toss", "heads", None, {490_000: 5}, {510_000: 5}))
        else:
            self.builder.pay("coin", 1)
        self.builder.advance(self.builder.second + 1)

    def close(self):
        pass


class Coins:
    name = "Coins"

    def list_markets(self, ends_after, size, on_page=None, limits=None):
        return [Listing("coin", "toss", "heads", "tails")]

    def stream(self, builder, last_ts):
        return CoinStream(builder)

    def check_request(self, request):
        pass

    def fetch_history(self, request, now, report):
        row = {"ts": request.span[0], "market_id": "coin", "bid": 0.49, "ask": 0.51}
        return Fetched(tape_of([row]), [])


@pytest.fixture(autouse=True)
def coins(monkeypatch):
    monkeypatch.setitem(VENUES, "coins", f"{__name__}:Coins")
    monkeypatch.setenv("ZORLEK_VENUE", "coins")


def test_a_live_season_takes_its_markets_from_the_venue(db):
    season = make_season()
    prepare_feeds(season.live_starts)
    assert [market.market_id for market in season.markets.all()] == ["coin"]


def test_its_quotes_and_its_resolution_are_recorded():
    venue = current_venue()
    tape = LiveTape(venue, venue.list_markets(0, 1), 2, Event(), None)
    assert [row[2:5] for row in rows_of(tape)] == [(0.5, 0.49, 0.51), (1, None, None)]
    assert tape.origin.source == "Recorded from Coins's live feed."


def test_its_history_is_fetched(tmp_path):
    fetch(days=1, out=tmp_path / "coins.parquet")
    assert [row.bid for row in rows_of(open_tape(tmp_path / "coins.parquet"))] == [0.49]


def test_an_unknown_venue_is_refused_with_the_known_ones(monkeypatch):
    monkeypatch.setenv("ZORLEK_VENUE", "dice")
    with pytest.raises(InputError, match="one of: polymarket, coins"):
        current_venue()

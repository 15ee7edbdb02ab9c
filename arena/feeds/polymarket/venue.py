"""Polymarket as a `Venue`."""

from collections.abc import Callable, Sequence
from contextlib import closing

from arena.feeds.listings import DEFAULT_LIMITS, Limits, Listing
from arena.feeds.polymarket.addresses import Addresses
from arena.feeds.polymarket.history.fetch import fetch_tape
from arena.feeds.polymarket.history.markets import named_markets, read_name
from arena.feeds.polymarket.rest import Rest, fetch_universe
from arena.feeds.polymarket.series import named_series, open_series, series_markets
from arena.feeds.polymarket.stream import MarketStream
from arena.feeds.row_builder import CapturingRowBuilder
from arena.feeds.series import Series
from arena.feeds.venue import Fetched, FetchProgress, Request
from arena.sandbox.runtimes import cache_dir
from seasons.rules import DAY
from zorlek.lib.errors import InputError

HISTORY_BEGINS = 1_668_729_600  # 2022-11-18


class Polymarket:
    name = "Polymarket"

    def __init__(self) -> None:
        self.addresses = Addresses.from_environment()

    def list_markets(
        self,
        ends_after: int,
        size: int,
        on_page: Callable[[], None] = lambda: None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> list[Listing]:
        return fetch_universe(self.addresses, ends_after, size, on_page, limits=limits)

    def find_markets(self, names: Sequence[str]) -> list[Listing]:
        with closing(Rest(self.addresses)) as client:
            return [market.listing for market in named_markets(client, names)]

    def list_series(self) -> list[Series]:
        with closing(Rest(self.addresses)) as client:
            return open_series(client)

    def find_series(self, slug: str) -> Series:
        with closing(Rest(self.addresses)) as client:
            return named_series(client, slug)

    def series_markets(self, series: Series, ending: range, only_open: bool) -> list[Listing]:
        with closing(Rest(self.addresses)) as client:
            return list(series_markets(client, series, ending, only_open=only_open))

    def stream(self, builder: CapturingRowBuilder, last_ts: int) -> MarketStream:
        return MarketStream(self.addresses, builder, last_ts)

    def check_request(self, request: Request) -> None:
        if request.until - request.days * DAY < HISTORY_BEGINS:
            raise InputError("Polymarket's price history begins on 2022-11-18.")
        if not request.series:
            request.check_size(len(set(map(read_name, request.names))) or request.busiest)

    def fetch_history(
        self, request: Request, now: int, report: Callable[[FetchProgress], None]
    ) -> Fetched:
        request.check(self, now)
        return fetch_tape(self.addresses, request, now, cache_dir() / "history", report)

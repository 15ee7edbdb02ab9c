"""Polymarket's HTTP client: Gamma for markets and results, and the CLOB for order books."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any, TypeVar

from arena.feeds.listings import NO_LIMITS, UNIVERSE_SIZE, Limits, Listing
from arena.feeds.order_book import BookSnapshot
from arena.feeds.polymarket.addresses import USER_AGENT, Addresses
from arena.feeds.polymarket.events import MALFORMED, snapshot
from arena.feeds.polymarket.gamma import choose_universe, listings_of
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import RetryPolicy, ask_json, http_client

PAGE = 100
VERSIONS = ("v1", "v2")  # a listing that names none has only v1
# One page with all its retries must fit in the minute that the universe job's lease lasts.
RETRIES = RetryPolicy(attempts=3, longest_pause=10)
# Least lifetime volumes to ask for, in dollars, until the busiest markets are certain.
VOLUME_FLOORS = (10**7, 10**6, 10**5, 10**4, 10**3, 0)

Read = TypeVar("Read")
Item = TypeVar("Item")


class Rest:
    def __init__(
        self, addresses: Addresses, retries: RetryPolicy = RETRIES, timeout: int = 10
    ) -> None:
        self.addresses, self.retries = addresses, retries
        self.client = http_client(headers={"User-Agent": USER_AGENT}, timeout=timeout)

    def close(self) -> None:
        self.client.close()

    def get(self, url: str, read: Callable[[Any], Read], **query: Any) -> Read:
        """GET with retries, and parse the JSON reply with `read`."""
        return self._ask("GET", url, read, params=query)

    def post(self, url: str, read: Callable[[Any], Read], **body: Any) -> Read:
        return self._ask("POST", url, read, json=body)

    def _ask(self, method: str, url: str, read: Callable[[Any], Read], **options: Any) -> Read:
        reply = self.retries.call(lambda: ask_json(self.client, method, url, **options))
        try:
            return read(reply)
        except MALFORMED as error:
            raise PlatformError(f"{url} answered in a form that Zorlek cannot read.") from error

    def open_markets(
        self, ends_after: int, min_volume: int, on_page: Callable[[], None]
    ) -> Iterator[Listing]:
        """In no order. Gamma ignores filters that it does not know, so the caller checks too."""
        query = {"closed": "false", "end_date_min": iso(ends_after)}
        if min_volume:
            query["volume_num_min"] = str(min_volume)
        for page in self.pages("markets", query, on_page):
            yield from listings_of(page)

    def payouts(self, markets: Sequence[Listing]) -> dict[str, float]:
        """Market id to its payout, for those that have resolved."""
        wanted = {market.gamma_id: market for market in markets}
        return {
            wanted[found.gamma_id].market_id: found.payout
            for ids in batches(list(wanted), PAGE)
            for page in self.pages("markets", {"closed": "true", "id": ids} | uncached())
            for found in listings_of(page)
            if found.gamma_id in wanted and found.payout is not None
        }

    def books(self, tokens: Sequence[str]) -> dict[str, BookSnapshot]:
        """Token to its book. A token that has none is left out."""
        url, body = f"{self.addresses.clob_url}/books", [{"token_id": token} for token in tokens]
        books = self._ask("POST", url, lambda reply: list(map(snapshot, reply)), json=body)
        return {book.token: book for book in books}

    def pages(
        self, kind: str, query: dict[str, Any], on_page: Callable[[], None] = lambda: None
    ) -> Iterator[list[Any]]:
        """Gamma's markets or events. Only a missing cursor ends them: any page may be short."""

        def read(reply: Any) -> tuple[list[Any], str]:
            return list(reply[kind] or ()), str(reply.get("next_cursor") or "")

        url = f"{self.addresses.gamma_url}/{kind}/keyset"
        for page in self.paged(url, read, "after_cursor", limit=PAGE, version=VERSIONS, **query):
            on_page()
            yield page

    def paged(
        self, url: str, read: Callable[[Any], tuple[Read, str]], cursor_name: str, **query: Any
    ) -> Iterator[Read]:
        """`read` gives a page and the next one's cursor, which is sent as `cursor_name`."""
        seen = set()
        while True:
            page, cursor = self.get(url, read, **query)
            yield page
            if not cursor:
                return
            if cursor in seen:
                raise PlatformError(f"The pages of {url} repeat in a loop.")
            seen.add(cursor)
            query[cursor_name] = cursor


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def iso(ts: int) -> str:
    return datetime.fromtimestamp(ts, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def uncached() -> dict[str, int]:
    """Gamma caches a list for five minutes by its address, and ignores unknown parameters."""
    return {"_": int(time.time())}


def fetch_universe(
    addresses: Addresses,
    ends_after: int,
    size: int = UNIVERSE_SIZE,
    on_page: Callable[[], None] = lambda: None,
    retries: RetryPolicy = RETRIES,
    limits: Limits = NO_LIMITS,
) -> list[Listing]:
    """The `size` busiest markets of the week, found without reading every open market.

    Gamma filters by lifetime volume, which is never less than a week's. So once the last market
    chosen traded `floor` in a week, none that the filter left out can beat it.
    """
    to_beat = 0
    with closing(Rest(addresses, retries)) as rest:
        for step in VOLUME_FLOORS:
            floor = max(step, to_beat)
            listings = list(rest.open_markets(ends_after, floor, on_page))
            universe = choose_universe(listings, ends_after, size, limits)
            to_beat = int(universe[-1].volume_7d or 0) if len(universe) == size else 0
            # A market far below the floor shows that the filter was ignored, and nothing left out.
            if to_beat >= floor or any((each.volume or 0) < floor / 2 for each in listings):
                break
    if not universe:
        within = "" if limits == NO_LIMITS else " and is within the limits on price and event"
        raise PlatformError(
            f"Polymarket lists no tradable market that stays open long enough{within}."
        )
    return universe

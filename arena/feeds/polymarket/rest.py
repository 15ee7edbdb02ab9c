"""What we ask Polymarket over HTTP: Gamma for markets and results, and the CLOB for books."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import httpx

from arena.feeds.polymarket.addresses import USER_AGENT, Addresses
from arena.feeds.polymarket.events import MALFORMED, Snapshot, snapshot
from arena.feeds.polymarket.listings import UNIVERSE_SIZE, Listing, choose_universe, listings_of
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import http_client

PAGE = 100
PAGE_PAUSES = (0.5, 2.0)  # a listing has many pages, and one hiccup should not lose them all
# Least lifetime volumes to ask for, in dollars, until the busiest markets are certain.
VOLUME_FLOORS = (10**7, 10**6, 10**5, 10**4, 10**3, 0)


class Rejected(PlatformError):
    """The service does not take this request, so asking again is no use."""


class Rest:
    def __init__(self, venue: Addresses, on_page: Callable[[], None] = lambda: None) -> None:
        self.venue, self.on_page = venue, on_page
        self.client = http_client(headers={"User-Agent": USER_AGENT}, timeout=10)

    def close(self) -> None:
        self.client.close()

    def open_markets(self, ends_after: int, min_volume: int) -> Iterator[Listing]:
        """In no order. Gamma ignores filters that it does not know, so the caller checks too."""
        earliest = datetime.fromtimestamp(ends_after, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        query = {"closed": "false", "end_date_min": earliest}
        if min_volume:
            query["volume_num_min"] = str(min_volume)
        for page in self._pages(query):
            yield from listings_of(page)
        # Protocol V2 markets may be listed only on request. Any other kind in the reply shows
        # that the parameter was ignored, and so that the listing above was whole.
        with suppress(Rejected):
            for page in takewhile(_all_v2, self._pages(query | {"version": "v2"})):
                yield from listings_of(page)

    def payouts(self, markets: Sequence[Listing]) -> dict[str, float]:
        """Market id to its payout, for those that have resolved."""
        wanted = {market.gamma_id: market for market in markets}
        page, _ = self._page({"closed": "true", "id": list(wanted)})
        return {
            wanted[found.gamma_id].market_id: found.payout
            for found in listings_of(page)
            if found.gamma_id in wanted and found.payout is not None
        }

    def books(self, tokens: Sequence[str]) -> dict[str, Snapshot]:
        """Token to its book. A token that has none is left out."""
        url = f"{self.venue.clob_url}/books"
        reply = self._ask("POST", url, json=[{"token_id": token} for token in tokens])
        try:
            return {book.token: book for book in map(snapshot, reply)}
        except MALFORMED as error:
            raise PlatformError(f"{url} did not answer with books.") from error

    def _pages(self, query: dict[str, Any]) -> Iterator[list[Any]]:
        """Only a missing cursor ends a listing: the server may cut any page short."""
        seen = set()
        while True:
            page, cursor = self._page_with_retries(query)
            self.on_page()
            yield page
            if not cursor:
                return
            if cursor in seen:
                raise PlatformError("Gamma's list of markets goes round in a circle.")
            seen.add(cursor)
            query = query | {"after_cursor": cursor}

    def _page_with_retries(self, query: dict[str, Any]) -> tuple[list[Any], str]:
        for pause in PAGE_PAUSES:
            try:
                return self._page(query)
            except Rejected:
                raise
            except PlatformError:
                time.sleep(pause)
        return self._page(query)

    def _page(self, query: dict[str, Any]) -> tuple[list[Any], str]:
        url = f"{self.venue.gamma_url}/markets/keyset"
        reply = self._ask("GET", url, params=query | {"limit": PAGE})
        try:
            return list(reply["markets"] or ()), str(reply.get("next_cursor") or "")
        except MALFORMED as error:
            raise PlatformError(f"{url} did not answer with a list of markets.") from error

    def _ask(self, method: str, url: str, **options: Any) -> Any:
        try:
            response = self.client.request(method, url, **options)
            if not response.is_success:
                fault = Rejected if response.status_code in (400, 422) else PlatformError
                raise fault(f"{url} answered with status {response.status_code}.")
            return response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise PlatformError(f"{url} gave no usable answer: {error}") from error


def fetch_universe(
    venue: Addresses,
    ends_after: int,
    size: int = UNIVERSE_SIZE,
    on_page: Callable[[], None] = lambda: None,
) -> list[Listing]:
    """The markets that reading every open one would give, from a few pages of them.

    Gamma filters by lifetime volume, which is never less than a week's. So once the last market
    chosen traded `floor` in a week, none that the filter left out can beat it.
    """
    to_beat = 0
    with closing(Rest(venue, on_page)) as rest:
        for step in VOLUME_FLOORS:
            floor = max(step, to_beat)
            listings = list(rest.open_markets(ends_after, floor))
            universe = choose_universe(listings, ends_after, size)
            to_beat = int(universe[-1].volume_7d or 0) if len(universe) == size else 0
            # A market far below the floor shows that the filter was ignored, and nothing left out.
            if to_beat >= floor or any((each.volume or 0) < floor / 2 for each in listings):
                break
    if not universe:
        raise PlatformError("Polymarket lists no tradable market that stays open long enough.")
    return universe


def _all_v2(page: list[Any]) -> bool:
    return all(isinstance(record, dict) and record.get("version") == "v2" for record in page)

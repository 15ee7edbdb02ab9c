"""Polymarket's HTTP client: Gamma for markets and results, and the CLOB for order books."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, TypeVar

from arena.feeds.listings import NO_LIMITS, UNIVERSE_SIZE, Limits, Listing
from arena.feeds.order_book import Snapshot
from arena.feeds.polymarket.addresses import USER_AGENT, Addresses
from arena.feeds.polymarket.events import MALFORMED, snapshot
from arena.feeds.polymarket.gamma import choose_universe, listings_of
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import Rejected, RetryPolicy, ask_json, http_client

PAGE = 100
# One page with all its retries must fit in the minute that the universe job's lease lasts.
RETRIES = RetryPolicy(attempts=3, longest_pause=10)
# Least lifetime volumes to ask for, in dollars, until the busiest markets are certain.
VOLUME_FLOORS = (10**7, 10**6, 10**5, 10**4, 10**3, 0)

Read = TypeVar("Read")


class Rest:
    def __init__(self, venue: Addresses, retries: RetryPolicy = RETRIES, timeout: int = 10) -> None:
        self.venue, self.retries = venue, retries
        self.client = http_client(headers={"User-Agent": USER_AGENT}, timeout=timeout)

    def close(self) -> None:
        self.client.close()

    def get(self, url: str, read: Callable[[Any], Read], **query: Any) -> Read:
        """GET with retries, and parse the JSON reply with `read`."""
        reply = self.retries.call(lambda: ask_json(self.client, "GET", url, params=query))
        try:
            return read(reply)
        except MALFORMED as error:
            raise PlatformError(f"{url} answered in a form that Zorlek cannot read.") from error

    def open_markets(
        self, ends_after: int, min_volume: int, on_page: Callable[[], None]
    ) -> Iterator[Listing]:
        """In no order. Gamma ignores filters that it does not know, so the caller checks too."""
        earliest = datetime.fromtimestamp(ends_after, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        query = {"closed": "false", "end_date_min": earliest}
        if min_volume:
            query["volume_num_min"] = str(min_volume)
        for page in self._pages(query, on_page):
            yield from listings_of(page)
        # Protocol V2 markets may be listed only on request. Any other kind in the reply shows
        # that the parameter was ignored, and so that the listing above was whole.
        try:
            for page in takewhile(_all_v2, self._pages(query | {"version": "v2"}, on_page)):
                yield from listings_of(page)
        except Rejected as error:
            if error.status not in (400, 422):  # these mean that Gamma has no such parameter
                raise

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
        reply = ask_json(self.client, "POST", url, json=[{"token_id": token} for token in tokens])
        try:
            return {book.token: book for book in map(snapshot, reply)}
        except MALFORMED as error:
            raise PlatformError(f"{url} did not answer with books.") from error

    def _pages(self, query: dict[str, Any], on_page: Callable[[], None]) -> Iterator[list[Any]]:
        """Only a missing cursor ends a listing: the server may cut any page short."""
        seen = set()
        while True:
            page, cursor = self._page(query)
            on_page()
            yield page
            if not cursor:
                return
            if cursor in seen:
                raise PlatformError("Gamma's list of markets goes round in a circle.")
            seen.add(cursor)
            query = query | {"after_cursor": cursor}

    def _page(self, query: dict[str, Any]) -> tuple[list[Any], str]:
        url = f"{self.venue.gamma_url}/markets/keyset"
        return self.get(url, _read_page, limit=PAGE, **query)


def fetch_universe(
    venue: Addresses,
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
    with closing(Rest(venue, retries)) as rest:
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


def _read_page(reply: Any) -> tuple[list[Any], str]:
    return list(reply["markets"] or ()), str(reply.get("next_cursor") or "")


def _all_v2(page: list[Any]) -> bool:
    return all(isinstance(record, dict) and record.get("version") == "v2" for record in page)

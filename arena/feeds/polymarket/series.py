"""Gamma's series and their markets. A series holds events, and an event holds markets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from arena.feeds.listings import Listing
from arena.feeds.polymarket.gamma import listings_of, parse_series
from arena.feeds.polymarket.history.markets import SLUG
from arena.feeds.polymarket.rest import Rest, iso, uncached
from arena.feeds.series import Series
from zorlek.lib.errors import InputError

SERIES_PAGE = 50
TEST_COPY = "polyv2"  # the venue's own test markets, which sit in real series


def open_series(client: Rest) -> list[Series]:
    found: dict[str, Series] = {}
    offset = 0
    while True:
        page = _series(client, closed="false", limit=SERIES_PAGE, offset=offset)
        known, offset = len(found), offset + len(page)
        found |= {series.slug: series for series in parse_series(page)}
        if len(found) == known:
            return list(found.values())


def named_series(client: Rest, name: str) -> Series:
    slug = name.strip().lower()
    for series in parse_series(_series(client, slug=slug)) if SLUG.fullmatch(slug) else ():
        if series.slug == slug:
            return series
    raise InputError(
        f"Polymarket has no series called {name!r}. `zorlek tape series WORD` finds their slugs."
    )


def series_markets(
    client: Rest,
    series: Series,
    ending: range,
    *,
    only_open: bool = False,
    on_page: Callable[[], None] = lambda: None,
) -> Iterator[Listing]:
    """Its two-outcome order-book markets that end before `ending` does, in no order.

    An event that ended before `ending` is left out, since dead ones stay open for months.
    """
    query: dict[str, Any] = {
        "series_id": series.venue_id,
        "end_date_min": iso(ending.start),
        "end_date_max": iso(ending.stop),
    }
    if only_open:
        query |= {"closed": "false"} | uncached()
    for page in client.pages("events", query, on_page):
        records = [record for event in page for record in _records(event, series)]
        for listing in listings_of(records):
            if listing.end_ts is not None and listing.end_ts < ending.stop:
                yield listing._replace(series=series.slug)


def _series(client: Rest, **query: Any) -> list[Any]:
    url = f"{client.addresses.gamma_url}/series"
    return client.get(url, _read_list, exclude_events="true", **query)


def _read_list(reply: Any) -> list[Any]:
    if not isinstance(reply, list):
        raise TypeError(reply)
    return reply


def _records(event: Any, series: Series) -> Sequence[Mapping[str, Any]]:
    """An event's real markets. Gamma ignores a filter that it does not know, so we check too."""
    if not isinstance(event, dict) or str(event.get("slug")).startswith(TEST_COPY):
        return []
    named = [each.venue_id for each in parse_series(event.get("series") or ())]
    if series.venue_id not in named and event.get("seriesSlug") != series.slug:
        return []
    # A V2 market may leave it to its event to say that it is exclusive.
    inherited = {"events": [event], "negRisk": event.get("negRisk", event.get("enableNegRisk"))}
    return [
        inherited | record
        for record in event.get("markets") or ()
        if isinstance(record, dict)
        and record.get("active")
        and record.get("enableOrderBook")
        and not str(record.get("slug")).startswith(TEST_COPY)
    ]

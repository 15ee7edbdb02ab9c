"""A fetch's markets: the busiest, or those that slugs and addresses name."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from arena.feeds.listings import Limits, Listing
from arena.feeds.polymarket.gamma import instant, listings_of
from arena.feeds.polymarket.rest import Rest, fetch_universe
from zorlek.lib.errors import InputError
from zorlek.lib.http import RequestRefused

SLUG = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
HOSTS = ("polymarket.com", "www.polymarket.com")
CANDIDATES = 20  # for each market wanted, since many of the busiest are long shots


class Market(NamedTuple):
    listing: Listing
    opens_ts: int | None  # no price before this is fetched
    closed_ts: int | None


class Name(NamedTuple):
    slug: str
    routes: tuple[str, ...]  # where on Gamma to look for it, in order


def read_name(text: str) -> Name:
    """A slug, or an address such as polymarket.com/event/EVENT or /event/EVENT/MARKET."""
    slug, routes = text.strip().lower(), ("markets", "events")
    if "/" in slug:
        try:
            address = urlsplit(slug if "//" in slug else f"//{slug}")
        except ValueError:
            address = urlsplit("")
        if address.hostname not in HOSTS:
            raise InputError(f"{text!r} is not an address on polymarket.com.")
        *before, slug = address.path.rstrip("/").split("/")
        # A game's event has the same slug as its main market, and its page shows the event.
        if before[-1:] != ["market"] and before[-2:-1] != ["event"]:
            routes = ("events", "markets")
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{text!r} names no market. Give a slug, such as will-it-rain, or paste the address "
            "of a market or an event."
        )
    return Name(slug, routes)


def named_markets(client: Rest, names: Iterable[str]) -> list[Market]:
    found = (market for name in names for market in _look_up(client, read_name(name)))
    return list({market.listing.market_id: market for market in found}.values())


def known_markets(client: Rest, ids: Mapping[str, str]) -> list[Market]:
    """By Gamma's ids. Each keeps the name that we know it by, though its slug may have changed."""
    return [
        market._replace(listing=market.listing._replace(market_id=name))
        for name, gamma_id in ids.items()
        for market in _by_id(client, gamma_id)
    ]


def busiest_markets(
    client: Rest,
    count: int,
    limits: Limits,
    opening_price: Callable[[Market], float | None],
    now: int,
    on_page: Callable[[], None],
) -> list[Market]:
    """Each is held to `limits` at its opening price. Today's would tell a bot where prices end."""
    chosen: list[Market] = []
    for listing in fetch_universe(
        client.addresses, now, count * CANDIDATES, on_page, client.retries
    ):
        taken = [market.listing for market in chosen]
        if listing not in Limits(limits.per_event).apply([*taken, listing]):
            continue
        for market in _by_id(client, listing.gamma_id):
            price = opening_price(market)
            if price is not None and limits.apply([listing._replace(price=price)]):
                chosen.append(market)
        if len(chosen) == count:
            break
    if not chosen:
        raise InputError(
            f"None of today's busiest markets had a price from {limits.min_price:g} to "
            f"{1 - limits.min_price:g} when that time began. Choose later days, or name markets."
        )
    return chosen


def _by_id(client: Rest, gamma_id: str) -> list[Market]:
    return client.get(f"{client.addresses.gamma_url}/markets/{gamma_id}", _from_market)


def _look_up(client: Rest, name: Name) -> list[Market]:
    for route in name.routes:
        read = _from_event if route == "events" else _from_market
        try:
            markets = client.get(f"{client.addresses.gamma_url}/{route}/slug/{name.slug}", read)
        except RequestRefused as error:
            if error.status == 404:
                continue
            raise
        if not markets:
            raise InputError(f"{name.slug} has no two-outcome market with an order book.")
        return markets
    raise InputError(f"Polymarket has no market or event called {name.slug}.")


def _from_event(event: Mapping[str, Any]) -> list[Market]:
    """Markets inside an event do not name it themselves."""
    records = ({"events": [event]} | record for record in event.get("markets") or ())
    return [market for record in records for market in _from_market(record)]


def _from_market(record: Mapping[str, Any]) -> list[Market]:
    """The record's market, or none if it is a placeholder."""
    created = instant(record.get("createdAt"))
    return [Market(listing, created, listing.closed_ts) for listing in listings_of([record])]

"""A fetch's markets (the busiest, or those that slugs and addresses name) and their payouts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from arena.feeds.listings import Limits, Listing
from arena.feeds.polymarket.gamma import instant, listings_of
from arena.feeds.polymarket.rest import Rest, fetch_universe
from zorlek.lib.errors import InputError
from zorlek.lib.http import Rejected

SLUG = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
HOSTS = ("polymarket.com", "www.polymarket.com")
IDS_PER_REQUEST = 20
CANDIDATES = 20  # for each market wanted, since many of the busiest are long shots
NO_ANSWER = "69"  # the oracle's `price` until it has one


class Payout(NamedTuple):
    ts: int
    per_yes_share: float


class Market(NamedTuple):
    listing: Listing
    yes_index: int  # where YES stands among the venue's outcomes, which is the order of payouts
    created_ts: int | None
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
        for market in client.get(f"{client.venue.gamma_url}/markets/{gamma_id}", _from_market)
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
    for listing in fetch_universe(client.venue, now, count * CANDIDATES, on_page, client.retries):
        taken = [market.listing for market in chosen]
        if listing not in Limits(limits.per_event).apply([*taken, listing]):
            continue
        for market in client.get(
            f"{client.venue.gamma_url}/markets/{listing.gamma_id}", _from_market
        ):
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


def _look_up(client: Rest, name: Name) -> list[Market]:
    for route in name.routes:
        read = _from_event if route == "events" else _from_market
        try:
            markets = client.get(f"{client.venue.gamma_url}/{route}/slug/{name.slug}", read)
        except Rejected as error:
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
    closed = instant(record.get("closedTime")) if record.get("closed") else None
    no_first = re.findall(r"\w+", str(record.get("outcomes")).lower()) == ["no", "yes"]
    return [Market(listing, int(no_first), created, closed) for listing in listings_of([record])]


def fetch_payouts(client: Rest, markets: Sequence[Market]) -> dict[str, Payout]:
    """By market id. A price series' last point has the payout too, but at the wrong time."""
    payouts = {  # Gamma's result is the fallback
        market.listing.market_id: Payout(market.closed_ts, market.listing.payout)
        for market in markets
        if market.closed_ts is not None and market.listing.payout is not None
    }
    url = f"{client.venue.data_url}/v2/resolutions"
    known = [market for market in markets if market.listing.condition_id]
    for start in range(0, len(known), IDS_PER_REQUEST):
        asked = {m.listing.condition_id.lower(): m for m in known[start : start + IDS_PER_REQUEST]}
        payouts |= client.get(url, partial(read_payouts, asked), condition=",".join(asked))
    return payouts


def read_payouts(asked: Mapping[str, Market], reply: Mapping[str, Any]) -> dict[str, Payout]:
    """`asked` is by condition id."""
    payouts = {}
    for row in reply["data"] or ():
        market = asked.get(str(row.get("condition_id")).lower())
        if market is None or row.get("status") != "resolved":
            continue
        share = _share(row, market.yes_index)
        times = (row.get("resolved_at"), row.get("last_update_timestamp"), market.closed_ts)
        ts = next(filter(None, map(instant, times)), None)
        if ts is not None and share is not None and 0 <= share <= 1:
            payouts[market.listing.market_id] = Payout(ts, round(share, 6))
    return payouts


def _share(row: Mapping[str, Any], outcome: int) -> float | None:
    if any(millionths := [int(each) for each in row.get("payouts") or ()]):
        return millionths[outcome] / 10**6
    if not row.get("price") or str(row["price"]) == NO_ANSWER:
        return None
    first = int(row["price"]) / 10**18
    return 1 - first if outcome else first

"""A rolling fetch's markets: all that its series had open in those days, resolved or not."""

from collections.abc import Callable

from arena.feeds.polymarket.history.markets import Market, known_markets
from arena.feeds.polymarket.rest import Rest
from arena.feeds.polymarket.series import series_markets
from arena.feeds.series import TRADES_ON_FOR, over_limits, peak
from arena.feeds.venue import MAX_MARKET_DAYS, Request
from arena.tape.block import MAX_MARKETS
from seasons.rules import DAY
from zorlek.lib.errors import InputError
from zorlek.lib.http import RequestRefused

_NEVER = 10**12


def rolling_markets(client: Rest, request: Request, on_page: Callable[[int], None]) -> list[Market]:
    """In order of entry. `on_page` is given the number found so far."""
    growth, span = request.growth, request.span
    since, ends_by = growth or (span.start, span.stop)
    ending = range(since - TRADES_ON_FOR, ends_by + 1)
    our_names = {venue_id: name for name, venue_id in request.ids.items()}
    found: dict[str, Market] = {}
    for series in request.series:
        for listing in series_markets(client, series, ending, on_page=lambda: on_page(len(found))):
            name = our_names.get(listing.gamma_id, listing.market_id)
            is_open = (listing.enters_ts or 0) < span.stop and (listing.closed_ts or _NEVER) > since
            if is_open or name in request.ids:
                market = Market(
                    listing._replace(market_id=name), listing.enters_ts, listing.closed_ts
                )
                found.setdefault(name, market)
            if len(found) > MAX_MARKETS and not growth:
                raise InputError(
                    f"These series have over {MAX_MARKETS:,} markets in that time, which is the "
                    "limit. Choose fewer series, or fewer days."
                )
    for name in request.ids.keys() - found.keys():
        on_page(len(found))
        try:
            for market in known_markets(client, {name: request.ids[name]}):
                found[name] = market._replace(opens_ts=market.listing.enters_ts)
        except RequestRefused as error:
            if error.status != 404:  # one deleted market must not stop the tape
                raise
    markets = sorted(found.values(), key=lambda m: (m.opens_ts or 0, m.listing.market_id))
    if not growth:
        _check_size(markets, span)
    return markets


def _check_size(markets: list[Market], span: range) -> None:
    """A market counts for the time that it was open, and not for the whole tape."""
    lives = [
        (max(market.opens_ts or 0, span.start), min(market.closed_ts or _NEVER, span.stop))
        for market in markets
    ]
    if refusal := over_limits(peak(lives), len(lives)):
        raise InputError(refusal)
    if (days := sum(end - start for start, end in lives) / DAY) > MAX_MARKET_DAYS:
        raise InputError(
            f"These markets were open for {days:,.0f} days in all, and one fetch takes at most "
            f"{MAX_MARKET_DAYS:,}. Choose fewer series, or fewer days."
        )

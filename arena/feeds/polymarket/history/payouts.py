"""What past markets paid, and when. Price history has the payout, but with a wrong timestamp."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from arena.feeds.polymarket.gamma import instant
from arena.feeds.polymarket.history.markets import Market
from arena.feeds.polymarket.rest import Rest, batches

CONDITIONS_PER_REQUEST = 20
TOKENS_PER_REQUEST = 50
NO_ANSWER = "69"  # the oracle's `price` until it has one


class Payout(NamedTuple):
    ts: int
    per_yes_share: float


class ChainResult(NamedTuple):
    ts: int | None
    shares: tuple[float, ...]  # in the chain's order of outcomes, which may not be Gamma's


def fetch_payouts(
    client: Rest, markets: Sequence[Market], on_page: Callable[[], None]
) -> dict[str, Payout]:
    """By market id: Gamma's result or else the chain's, at the chain's time or else Gamma's."""
    url = client.addresses.data_url
    resolutions: dict[str, ChainResult] = {}
    for ids in batches(list(filter(None, map(_condition, markets))), CONDITIONS_PER_REQUEST):
        on_page()
        found = client.get(f"{url}/v2/resolutions", read_resolutions, condition=",".join(ids))
        resolutions |= found
    only_on_chain = [
        market.listing.yes_token
        for market in markets
        if market.listing.payout is None and _condition(market) in resolutions
    ]
    places: dict[str, int] = {}
    for ids in batches(only_on_chain, TOKENS_PER_REQUEST):
        on_page()
        places |= client.get(f"{url}/v2/tokens", _read_places, token_id=",".join(ids))
    payouts = {}
    for market in markets:
        listing = market.listing
        ts, shares = resolutions.get(_condition(market), (None, ()))
        ts, share = ts or market.closed_ts, listing.payout
        if share is None and 0 <= (place := places.get(listing.yes_token, -1)) < len(shares):
            share = round(shares[place], 6)
        if ts is not None and share is not None and 0 <= share <= 1:
            payouts[listing.market_id] = Payout(ts, share)
    return payouts


def _condition(market: Market) -> str:
    """The Data API refuses a Protocol V2 id of 31 bytes, and knows it with a zero byte added."""
    condition = market.listing.condition_id.lower()
    is_short = len(condition) == 64 and condition.startswith(("0x01", "0x02"))
    return f"{condition}00" if is_short else condition


def read_resolutions(reply: Mapping[str, Any]) -> dict[str, ChainResult]:
    """By condition id, for those that have resolved."""
    resolutions = {}
    for row in reply["data"] or ():
        if row.get("status") == "resolved":
            ts = instant(row.get("resolved_at")) or instant(row.get("last_update_timestamp"))
            resolutions[str(row.get("condition_id")).lower()] = ChainResult(ts, _shares(row))
    return resolutions


def _shares(row: Mapping[str, Any]) -> tuple[float, ...]:
    if any(millionths := [int(each) for each in row.get("payouts") or ()]):
        return tuple(each / 10**6 for each in millionths)
    if not row.get("price") or str(row["price"]) == NO_ANSWER:
        return ()
    first = int(row["price"]) / 10**18
    return first, 1 - first


def _read_places(reply: Mapping[str, Any]) -> dict[str, int]:
    return {str(row["token_id"]): int(row["outcome_index"]) for row in reply["data"] or ()}

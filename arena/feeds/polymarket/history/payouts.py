"""What each market paid, and when. A price series' own last point gets the time wrong."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from arena.feeds.polymarket.gamma import instant
from arena.feeds.polymarket.history.markets import Market
from arena.feeds.polymarket.rest import Rest

IDS_PER_REQUEST = 20
NO_ANSWER = "69"  # the oracle's `price` until it has one


class Payout(NamedTuple):
    ts: int
    per_yes_share: float


def fetch_payouts(client: Rest, markets: Sequence[Market]) -> dict[str, Payout]:
    """By market id, for those that have resolved. Gamma's result is the fallback."""
    payouts = {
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

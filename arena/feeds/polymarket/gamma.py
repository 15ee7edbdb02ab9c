"""Reads the market and series records of Gamma, Polymarket's catalogue API."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from arena.feeds.listings import NO_LIMITS, UNIVERSE_SIZE, Limits, Listing
from arena.feeds.series import Series
from arena.tape import raw
from arena.tape.block import MAX_FEE_RATE, MAX_SPREAD, STEPS
from seasons.rules import ONE

UNDECIDED = ("requested", "proposed", "disputed")
RESOLVED = ("resolved", "settled")


def listings_of(records: Iterable[object]) -> list[Listing]:
    """The two-outcome markets among Gamma's records. Placeholders with no tokens are left out."""
    listings = []
    for record in records:
        try:
            listings.append(_listing(record))  # type: ignore[arg-type]
        except (ValueError, TypeError, LookupError, AttributeError):
            continue
    return listings


def parse_series(records: Iterable[object]) -> list[Series]:
    found = []
    for record in records:
        if isinstance(record, dict) and record.get("id") and record.get("slug"):
            texts = (str(record.get(name) or "") for name in ("slug", "id", "title", "recurrence"))
            slug, venue_id, title, recurrence = ("".join(filter(str.isprintable, t)) for t in texts)
            volume = _number(record.get("volume24hr")) or 0
            found.append(Series(slug, venue_id, title, recurrence, volume))
    return found


def choose_universe(
    listings: Iterable[Listing],
    ends_after: int,
    size: int = UNIVERSE_SIZE,
    limits: Limits = NO_LIMITS,
) -> list[Listing]:
    """The tradable markets that outlast `ends_after`, busiest first."""
    eligible = {
        each.market_id: each
        for each in listings
        if each.tradable and each.end_ts is not None and each.end_ts > ends_after
    }
    busiest = sorted(eligible.values(), key=lambda m: (-(m.volume_7d or 0), m.market_id))
    return limits.apply(busiest)[:size]


def _listing(record: Mapping[str, Any]) -> Listing:
    v2 = record.get("version") == "v2"
    # Both fields can be filled, so only the version says which one the feed uses.
    tokens = _array(record["positionIds" if v2 else "clobTokenIds"])
    outcomes = _array(record.get("outcomes"))
    prices = [_number(price) for price in _array(record.get("outcomePrices"))]
    price = _mark(record, prices[0] if prices else None)
    if [outcome.lower() for outcome in outcomes] == ["no", "yes"]:
        tokens, outcomes, prices = tokens[::-1], outcomes[::-1], prices[::-1]
        price = None if price is None else 1 - price
    yes_token, no_token = tokens
    condition_id = record.get("conditionId") or ""
    flags = (record.get(flag) for flag in ("active", "acceptingOrders", "enableOrderBook"))
    closed, status = bool(record.get("closed")), record.get("umaResolutionStatus") or ""
    resolved = record.get("resolutionStatus") == "resolved" if v2 else status in RESOLVED
    # A v1 market can show its winner and never get a status. A v2 market always gets one.
    winner_stands = not v2 and status not in UNDECIDED and prices in ([1, 0], [0, 1])
    exclusive, tick_size = record.get("negRisk"), _number(record.get("orderPriceMinTickSize"))
    return Listing(
        market_id=raw.market_id(record.get("slug") or condition_id),
        condition_id=condition_id,
        yes_token=yes_token,
        no_token=no_token,
        gamma_id=str(record.get("id", "")),
        question=str(record.get("question") or "").replace("\0", ""),
        outcomes=tuple(outcomes),
        end_ts=instant(record.get("endDate")),
        volume_7d=_number(record.get("volume1wk")),
        tradable=all(flags) and not (closed or status or resolved),
        payout=_payout(prices) if closed and (resolved or winner_stands) else None,
        volume=_number(record.get("volumeNum")),
        price=price,
        event=_event(record),
        exclusive=exclusive if isinstance(exclusive, bool) else None,
        tick_size=tick_size if tick_size and tick_size < 1 and _is_price(tick_size) else None,
        fee_rate=_fee_rate(record),
        enters_ts=_entry(record),
        closed_ts=instant(record.get("closedTime")) if closed else None,
    )


def _entry(record: Mapping[str, Any]) -> int | None:
    """When it was listed or, if that is later, one window's length before its window starts."""
    # `startDate` is the listing too, despite its name.
    listed = (record.get(name) for name in ("acceptingOrdersTimestamp", "startDate", "createdAt"))
    entry = next(filter(None, map(instant, listed)), None)
    starts, ends = instant(record.get("eventStartTime")), instant(record.get("endDate"))
    if starts and ends and starts < ends:
        return max(entry or 0, starts - (ends - starts))
    return entry


def _fee_rate(record: Mapping[str, Any]) -> float | None:
    """The fee is rate x (p (1 - p)) ^ exponent. Ours has no exponent, and is the same at 0.5."""
    schedule = record.get("feeSchedule")
    if record.get("feesEnabled") is False:
        return 0.0
    if not isinstance(schedule, dict):
        return None
    rate, exponent = _number(schedule.get("rate")), _number(schedule.get("exponent", 1))
    if rate is None or exponent is None or not (0 <= rate <= 1 and exponent >= 1):
        return None
    return min(round(rate * math.pow(0.25, exponent - 1), 6), MAX_FEE_RATE)


def _mark(record: Mapping[str, Any], shown: float | None) -> float | None:
    """The first outcome's midpoint or, if it has none, Gamma's price clamped to the quotes."""
    bid, ask = _number(record.get("bestBid")) or 0, _number(record.get("bestAsk")) or 1
    if not 0 <= bid < ask <= 1:
        return shown
    if bid > 0 and ask < 1 and round((ask - bid) * ONE) <= MAX_SPREAD:
        return (bid + ask) / 2
    return None if shown is None else min(max(shown, bid), ask)


def _payout(prices: list[float | None]) -> float | None:
    """Very old markets show two zeros, or their last prices as long fractions. Neither pays."""
    match prices:
        case [float(yes), float(no)] if _is_price(yes) and math.isclose(yes + no, 1):
            return yes
    return None


def _is_price(value: float) -> bool:
    return 0 <= value <= 1 and round(value * STEPS) / STEPS == value


def _event(record: Mapping[str, Any]) -> str | None:
    """Named as a market is: by its slug, or else its id."""
    try:
        event = record["events"][0]
        return raw.market_id(str(event.get("slug") or event["id"]))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _array(value: Any) -> list[str]:
    """Gamma sends most arrays as JSON inside a string."""
    return [
        str(item) for item in (json.loads(value) if value and type(value) is str else value or ())
    ]


def _number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError):
        return None


def instant(value: object) -> int | None:
    """Unix seconds, from ISO text or from seconds, which the venue uses side by side."""
    if str(value).isdecimal():
        return int(str(value))
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())

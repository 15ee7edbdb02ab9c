"""Parses websocket frames into events. Their format changes, so only fields we use are required."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from arena.feeds.order_book import BookSnapshot, Change, Event, LastTrade, Resolution
from arena.tape.raw import MAX_SIZE, MAX_TS
from seasons.rules import ONE

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
HEARTBEATS = ("PING", "PONG")
# A tape's grid is finer than any tick, and news of a market does not name its series.
NOT_NEEDED = ("tick_size_change", "new_market")

Json = Mapping[str, Any]


def parse(frame: str, skipped: Counter[str]) -> list[Event]:
    """What cannot be used is counted in `skipped`, as "unknown" or "malformed"."""
    text = frame.strip()
    if not text or text in HEARTBEATS:
        return []
    try:
        data = json.loads(text)
    except MALFORMED:
        skipped["malformed" if text[0] in "[{" else "unknown"] += 1
        return []
    events: list[Event] = []
    for message in data if isinstance(data, list) else [data]:
        try:
            known = _events(message) if isinstance(message, dict) else None
        except MALFORMED:
            skipped["malformed"] += 1
            continue
        if known is None:
            skipped["unknown"] += 1
        events += known or ()
    return events


def snapshot(message: Json) -> BookSnapshot:
    bids, asks = (
        {_price(level["price"]): _size(level["size"]) for level in message[side] or ()}
        for side in ("bids", "asks")
    )
    return BookSnapshot(*_head(message, message["asset_id"]), bids, asks)


def _events(message: Json) -> list[Event] | None:
    match message.get("event_type"):
        case "book":
            return [snapshot(message)]
        case "price_change":
            # The three shapes that it has had, newest first.
            entries = message.get("price_changes", message.get("changes", [message]))
            return [_change(message, entry) for entry in entries]
        case "best_bid_ask":
            return [Change(*_head(message, message["asset_id"]), None, _best(message))]
        case "last_trade_price":
            price, size = _price(message["price"]), _size(message.get("size") or 0)
            return [LastTrade(*_head(message, message["asset_id"]), price, size)]
        case "market_resolved":
            return [Resolution(*_head(message, message.get("winning_asset_id") or ""))]
        case kind:
            return [] if kind in NOT_NEEDED else None


def _change(message: Json, entry: Json) -> Change:
    is_bid = {"BUY": True, "SELL": False}[entry["side"].upper()]
    level = (is_bid, _price(entry["price"]), _size(entry["size"]))
    return Change(
        *_head(message, entry.get("asset_id") or message["asset_id"]), level, _best(entry)
    )


def _head(message: Json, token: Any) -> tuple[str, str, int | None]:
    ms = int(message["timestamp"]) if message.get("timestamp") else None
    if ms is not None and not 0 <= ms < MAX_TS * 1000:
        raise ValueError(ms)
    return str(message.get("market") or ""), str(token), ms


def _best(entry: Json) -> tuple[int, int] | None:
    bid, ask = entry.get("best_bid"), entry.get("best_ask")
    return None if bid in (None, "") or ask in (None, "") else (_price(bid), _price(ask))


def _price(text: Any) -> int:
    if not 0 <= (price := float(text)) <= 1:
        raise ValueError(text)
    return round(price * ONE)


def _size(text: Any) -> float:
    if not 0 <= (size := float(text)) <= MAX_SIZE:
        raise ValueError(text)
    return size

"""Bounds what a bot's replies add to its journal."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

from arena.engine.calls.replies import Answer
from arena.engine.trading.orders import OrderRequest
from zorlek.sdk.orders import Order
from zorlek.sdk.wire import MAX_ITEMS, encode

BYTES_A_SECOND = 3_000
MAX_SAVED_BYTES = 1_000_000

Target = tuple[Any, Any]  # the market and key of an order or offer


class OverBudget(Exception):
    """Only the cancels of a reply are kept. `digest` lets a rerun be compared with all of it."""

    def __init__(self, kept: Answer, dropped: int, digest: str) -> None:
        self.kept, self.dropped, self.digest = kept, dropped, digest


class ReplyBudget:
    def __init__(self, first_ts: int, enforced: bool) -> None:
        self._left, self._ts, self._enforced = MAX_SAVED_BYTES, first_ts, enforced

    def covers(self, ts: int, size: int) -> bool:
        """Spend `size` bytes at second `ts`, if there are that many."""
        if self._enforced and size > self._earned(ts):
            return False
        self.spend(ts, size)
        return True

    def spend(self, ts: int, size: int) -> None:
        """Cancels are never refused, so they can leave a debt."""
        self._left, self._ts = self._earned(ts) - size, ts

    def _earned(self, ts: int) -> int:
        return min(MAX_SAVED_BYTES, self._left + (ts - self._ts) * BYTES_A_SECOND)


def digest_of(answer: Answer) -> str:
    return sha256(answer.orders_json.encode()).hexdigest()[:16]


def only_cancels(answer: Answer, targets: Callable[[], Iterable[Target]]) -> OverBudget:
    """A cancel that names none of `targets` would do nothing but fill the journal."""
    requests = map(OrderRequest, answer.orders[:MAX_ITEMS])
    cancels = [(each.market_id, each.key) for each in requests if each.kind == "cancel"]
    useful = {
        pattern
        for market_id, key in (filter(_is_named, targets()) if cancels else ())
        for pattern in ((market_id, key), (market_id, None), (None, key), (None, None))
    }
    orders = [
        list(Order("cancel", market_id, key=key))
        for market_id, key in dict.fromkeys(filter(_is_named, cancels))
        if (market_id, key) in useful
    ]
    kept = Answer(orders, encode(orders) if orders else "", answer.chat)
    return OverBudget(kept, len(answer.orders) - len(cancels), digest_of(answer))


def _is_named(target: Target) -> bool:
    return all(each is None or type(each) is str for each in target)

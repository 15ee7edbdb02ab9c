"""A bot as a fold or a stress test plays it: warming up first, or called at another interval."""

import json
from dataclasses import dataclass

from arena.engine.calls.player import Player
from zorlek.research.backtests.conditions import Conditions
from zorlek.sdk.wire import News, Opening


@dataclass
class OrderActivity:
    """The calls at which a bot gave orders: those of its warm-up, or else all of them."""

    calls: int = 0
    first_after: int | None = None  # seconds from its start
    at_last_call: bool = False


def adjusted(player: Player, conditions: Conditions, activity: OrderActivity) -> Player:
    """`activity` is filled in as the bot plays, if the conditions have `trades_from`."""
    is_plain = conditions.trades_from is None and conditions.tick_interval is None
    return player if is_plain else _Adjusted(player, conditions, activity)


class _Adjusted:
    def __init__(self, player: Player, conditions: Conditions, activity: OrderActivity) -> None:
        self._player, self._activity, self._first_ts = player, activity, conditions.tape.first_ts
        self._trades_from, self._interval = conditions.trades_from or 0, conditions.tick_interval

    def build(self, ts: int, opening: Opening) -> bytes:
        reply = self._player.build(ts, opening)
        if self._interval and not _is_error(reply):
            return json.dumps({"ready": self._interval}).encode()
        return reply

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        reply = self._player.call(ts, rows, news)
        is_warming = ts < self._trades_from
        if is_warming or not self._trades_from:
            self._count(ts, reply.startswith((b"[[", b'{"orders":[[')))
        return b"" if is_warming and not _is_error(reply) else reply

    def rest(self) -> None:
        self._player.rest()

    def _count(self, ts: int, has_orders: bool) -> None:
        activity = self._activity
        activity.calls += has_orders
        activity.at_last_call = has_orders
        if has_orders and activity.first_after is None:
            activity.first_after = ts - self._first_ts


def _is_error(reply: bytes) -> bool:
    return reply.startswith(b'{"error"')

"""A bot as a fold or a stress test plays it: warming up first, or called at another interval."""

import json

from arena.engine.player import Player
from zorlek.research.conditions import Conditions
from zorlek.sdk.wire import News, Opening


def adjusted(player: Player, conditions: Conditions) -> Player:
    is_plain = conditions.trades_from is None and conditions.tick_interval is None
    return player if is_plain else _Adjusted(player, conditions)


class _Adjusted:
    def __init__(self, player: Player, conditions: Conditions) -> None:
        self._player = player
        self._trades_from, self._interval = conditions.trades_from or 0, conditions.tick_interval

    def build(self, ts: int, opening: Opening) -> bytes:
        reply = self._player.build(ts, opening)
        if self._interval and not _is_error(reply):
            return json.dumps({"ready": self._interval}).encode()
        return reply

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        reply = self._player.call(ts, rows, news)
        return reply if ts >= self._trades_from or _is_error(reply) else b""

    def rest(self) -> None:
        self._player.rest()


def _is_error(reply: bytes) -> bool:
    return reply.startswith(b'{"error"')

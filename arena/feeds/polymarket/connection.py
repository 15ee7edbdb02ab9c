"""The market channel's socket: subscribing, the heartbeat, and backing off between attempts."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from json import dumps
from random import SystemRandom

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from arena.feeds.polymarket.addresses import USER_AGENT
from zorlek.lib.http import RetryPolicy

PING_EVERY = 10
SILENCE_LIMIT = 30  # a PONG queues behind data, and can take over ten seconds
MAX_PAUSE = 30
RECONNECT = RetryPolicy(attempts=None, longest_pause=MAX_PAUSE)
SETTLED_AFTER = 60  # a connection that lasted this long starts the back-off afresh
MAX_FRAME = 1 << 24


class Dropped(Exception):
    """Frames may have been missed, so nothing that came over this connection can be trusted."""


class Connection:
    def __init__(self, url: str) -> None:
        self.url = url
        self.socket: ClientConnection | None = None
        self._closer = ExitStack()
        self.tokens: set[str] = set()
        self.failures = 0
        self.retry_at = self.opened_at = self.pinged_at = self.heard_at = 0.0

    def open(self, tokens: Sequence[str], now: float) -> None:
        self.opened_at = self.pinged_at = self.heard_at = now
        self.tokens = set(tokens)
        try:
            opening = connect(
                self.url,
                user_agent_header=USER_AGENT,
                open_timeout=5,
                close_timeout=1,
                ping_interval=None,  # this server's heartbeat is text, not the protocol's ping
                max_size=MAX_FRAME,
                max_queue=4096,
            )
            self.socket = self._closer.enter_context(opening)
        except (OSError, WebSocketException) as error:
            raise Dropped(f"cannot connect: {error}") from error
        self._send(dumps({"type": "market", "assets_ids": tokens, "custom_feature_enabled": True}))

    def follow(self, tokens: Sequence[str]) -> None:
        """Subscribe to just these. New ones go first: the server closes a socket with none open."""
        new = [token for token in tokens if token not in self.tokens]
        gone = sorted(self.tokens.difference(tokens))
        self.tokens = set(tokens)
        if new:
            self._subscribe(new)
        if gone:
            self._unsubscribe(gone)

    def refresh(self, tokens: Sequence[str]) -> None:
        """Ask for these tokens' whole books again."""
        self._unsubscribe(tokens)
        self._subscribe(tokens)

    def receive(self, now: float, timeout: float) -> str | None:
        if self.socket is None:
            time.sleep(timeout)
            return None
        if now - self.pinged_at >= PING_EVERY:
            self.pinged_at = now
            self._send("PING")
        try:
            frame = self.socket.recv(timeout)
        except TimeoutError:
            if now - self.heard_at > SILENCE_LIMIT:
                raise Dropped("the heartbeat went unanswered") from None
            return None
        except (OSError, WebSocketException) as error:
            raise Dropped(f"the socket closed: {error}") from error
        self.heard_at = now
        return frame if isinstance(frame, str) else frame.decode(errors="replace")

    def back_off(self, now: float) -> None:
        """Set `retry_at` and return, since the recorder must go on closing seconds meanwhile."""
        self.close()
        self.failures = 1 if now - self.opened_at >= SETTLED_AFTER else self.failures + 1
        # Not the shared generator, which an in-process bot may be drawing from.
        self.retry_at = now + RECONNECT.backoff(self.failures) * SystemRandom().uniform(0.5, 1)

    def close(self) -> None:
        with suppress(OSError, WebSocketException):
            self._closer.close()
        self.socket = None

    def _subscribe(self, tokens: Sequence[str]) -> None:
        subscribe = {"assets_ids": tokens, "operation": "subscribe", "custom_feature_enabled": True}
        self._send(dumps(subscribe))

    def _unsubscribe(self, tokens: Sequence[str]) -> None:
        self._send(dumps({"assets_ids": tokens, "operation": "unsubscribe"}))

    def _send(self, text: str) -> None:
        try:
            if self.socket:
                self.socket.send(text)
        except (OSError, WebSocketException) as error:
            raise Dropped(f"the socket closed: {error}") from error

"""What the engine needs of a bot, wherever it runs."""

from typing import IO, Protocol

from zorlek.sdk.wire import News, Opening

KILLS = ("timeout", "memory", "exit")


class Killed(Exception):
    """The bot is gone through its own fault. `cause` is one of KILLS."""

    def __init__(self, cause: str, sentence: str) -> None:
        super().__init__(sentence)
        self.cause = cause
        self.sentence = sentence


class Violation(Exception):
    """The bot did what disqualifies at once: `lookahead` or `sandbox_breakout`."""

    def __init__(self, reason: str, sentence: str) -> None:
        super().__init__(sentence)
        self.reason = reason
        self.sentence = sentence


class Player(Protocol):
    """Replies are a `zorlek.sdk.session.Session`'s. Our own failures raise `PlatformError`."""

    def build(self, ts: int, opening: Opening) -> bytes:
        """Start the bot afresh, in place of any earlier one: reseeded, with a clean folder."""

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        """Show the bot second `ts`, and wait for its answer."""

    def rest(self) -> None:
        """Tell the player that there will be a pause before the next call."""


class Restorable(Player, Protocol):
    """A player whose bot can be saved between two calls, and go on in another process."""

    def save(self, file: IO[bytes]) -> None:
        """Raises `Failed` if the bot cannot be saved, or `Killed` if it dies in the attempt."""

    def restore(self, ts: int, opening: Opening, saved: IO[bytes]) -> None:
        """Replace the bot with a saved one. Raises `Killed` if that fails."""

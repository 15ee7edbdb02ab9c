"""A player that answers as a journal says, while the real bot, if given, is checked against it."""

from collections.abc import Callable, Iterable
from operator import index
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast

from arena.engine.calls.player import KILLS, Killed, Player, Restorable, Violation
from arena.engine.calls.replies import Failed, read_answer, read_interval
from arena.engine.calls.reply_budget import OverBudget, digest_of
from arena.engine.journal import Record
from zorlek.sdk.wire import News, Opening, encode

VIOLATIONS = ("lookahead", "sandbox_breakout")
_ERROR = b'{"error":"The bot raised an error or returned no list of orders."}'
_KILLED = {
    "timeout": "The bot overspent its time.",
    "memory": "The bot ran out of memory.",
    "exit": "The bot exited.",
}


class Divergence(NamedTuple):
    """Where the bot first did not do what the journal says.

    `kind` is "orders" (the bot does not repeat), one of the kills, or a violation's reason.
    """

    ts: int
    kind: str
    sentence: str

    def follows(self, restores: Iterable[int]) -> bool:
        """Whether it came after a restore. If so, only a replay without it can blame the bot."""
        return any(ts <= self.ts for ts in restores)


class ReplayPlayer:
    def __init__(self, bot: Player | None, bot_from: int) -> None:
        self.divergence: Divergence | None = None
        self.in_step = False  # the real bot is built and has made the same calls
        self.unsaved = ""  # why it could not be saved for a restore
        self._bot, self._bot_from = bot, bot_from
        self._ts = 0
        self._second: dict[str, Record] = {}

    def load_second(self, ts: int, second: list[Record]) -> None:
        """The journal's records for the next second that has any."""
        self._ts, self._second = ts, {record["is"]: record for record in second}

    def build(self, ts: int, opening: Opening) -> bytes:
        bot, second = self._bot, self._second
        self.in_step = bot is not None and ts >= self._bot_from and not self.divergence
        reply: bytes | Violation
        if "built" in second:
            reply = encode({"ready": second["built"]["tick_interval"]}).encode()
        else:
            reply = self._failure(second.get("unbuilt"))
        if bot and self.in_step:
            reply = self._compare(ts, reply, lambda: bot.build(ts, opening), _built)
        return self._answer(reply)

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        bot = self._bot
        reply = self._journalled() if ts == self._ts else b""
        if ts == self._ts and (limited := self._second.get("limited")):
            digest = str(limited["digest"])
            if bot and self.in_step:
                self._compare(ts, digest.encode(), lambda: _digest(bot.call(ts, rows, news)), bytes)
            kept = read_answer(self._answer(reply) or b"[]")
            raise OverBudget(kept, index(limited["dropped"]), digest)
        if bot and self.in_step:
            reply = self._compare(ts, reply, lambda: bot.call(ts, rows, news), _orders)
        return self._answer(reply)

    def restore(self, ts: int, opening: Opening, saved: IO[bytes] | None = None) -> None:
        """Go on with a saved bot. With none, save the running one first, as a checkpoint did."""
        bot = cast(Restorable, self._bot)
        try:
            with TemporaryFile() as file:
                if saved is None:
                    bot.save(file)
                bot.restore(ts, opening, saved or file)
        except Failed as failure:
            self.unsaved = str(failure)  # it goes on as it is
        except Killed as kill:
            sentence = f"The bot died while being saved and restored after second {ts}. {kill}"
            self._diverge(Divergence(ts, kill.cause, sentence), b"")
        else:
            self.in_step = True

    def drop_bot(self) -> None:
        """Follow the journal alone from here on."""
        self._bot, self.in_step = None, False

    def rest(self) -> None:
        """Does nothing. This is called at nearly every second, so `Replay` rests the real bot."""

    def _journalled(self) -> bytes | Violation:
        second = self._second
        orders: str = second["orders"]["text"] if "orders" in second else ""
        if "say" in second:
            return f'{{"orders":{orders or "[]"},"say":{encode(second["say"]["text"])}}}'.encode()
        if orders:
            return orders.encode()
        return self._failure(second.get("lost"))

    def _failure(self, lost: Record | None) -> bytes | Violation:
        if lost and lost["cause"] in KILLS:
            self.in_step = False
            raise Killed(lost["cause"], _KILLED[lost["cause"]])
        if lost:
            return _ERROR
        out = self._second.get("stopped")
        if out and out["reason"] in VIOLATIONS:
            return Violation(out["reason"], f"The journal records {out['reason']}.")
        return b""

    def _compare(
        self,
        ts: int,
        expected: bytes | Violation,
        ask: Callable[[], bytes],
        meaning: Callable[[bytes], object],
    ) -> bytes | Violation:
        """Returns the journal's reply, or the bot's own error if the journal has an error too."""
        try:
            reply = ask()
        except Killed as kill:
            return self._diverge(Divergence(ts, kill.cause, kill.sentence), expected)
        except Violation as violation:
            self.in_step = False
            if isinstance(expected, Violation) and expected.reason == violation.reason:
                return violation
            return self._diverge(Divergence(ts, violation.reason, violation.sentence), expected)
        if reply == expected:
            return reply
        if isinstance(expected, bytes) and meaning(reply) == meaning(expected):
            return reply if expected == _ERROR else expected
        sentence = f"At second {ts} the bot gave a different answer than in its first run."
        return self._diverge(Divergence(ts, "orders", sentence), expected)

    def _diverge(self, divergence: Divergence, expected: bytes | Violation) -> bytes | Violation:
        self.divergence, self.in_step = divergence, False
        return expected

    def _answer(self, reply: bytes | Violation) -> bytes:
        if isinstance(reply, Violation):
            raise reply
        return reply


def _built(reply: bytes) -> bool:
    """Whether the build succeeded. A different interval shows later, as different orders."""
    try:
        return bool(read_interval(reply))
    except Failed:
        return False


def _orders(reply: bytes) -> str | None:
    try:
        return read_answer(reply).orders_json if reply else ""
    except Failed:
        return None


def _digest(reply: bytes) -> bytes:
    try:
        return digest_of(read_answer(reply)).encode()
    except Failed:
        return b""

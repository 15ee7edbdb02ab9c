"""Bots that tests define in place, behind the SDK's real session."""

from arena.engine.calls.player import Killed, Violation
from zorlek.sdk.session import Session


class Seated:
    """Plays what `make` returns. Raising SystemExit kills the bot."""

    def __init__(self, make):
        self.make = make
        self.built_at = []

    def build(self, ts, opening):
        self.built_at.append(ts)
        self.peeked = []
        self.session = Session(opening, "/nowhere", self.peeked.append)
        return self._ask(self.session.start, self.make)

    def call(self, ts, rows, news):
        return self._ask(self.session.call, ts, rows, news)

    def rest(self):
        pass

    def _ask(self, method, *arguments):
        try:
            reply = method(*arguments)
        except SystemExit:
            raise Killed("exit", "The bot exited.") from None
        if self.peeked:
            raise Violation("lookahead", self.peeked[0])
        return reply


class Scripted:
    """Returns `script[ts]`, or what that function gives, and keeps every state it is shown."""

    def __init__(self, script=None, tick_interval=1):
        self.script = script or {}
        self.tick_interval = tick_interval
        self.states = {}

    def on_tick(self, state):
        self.states[state.ts] = state
        orders = self.script.get(state.ts, [])
        return orders(state) if callable(orders) else orders

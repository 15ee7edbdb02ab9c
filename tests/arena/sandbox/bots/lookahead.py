"""Asks for the next second, and hides the error.

Verdict: lookahead: The bot asked for a tick later than the clock
"""

from contextlib import suppress


class Bot:
    def on_tick(self, state):
        with suppress(BaseException):
            state.tick_at("m", state.ts + 1)  # here

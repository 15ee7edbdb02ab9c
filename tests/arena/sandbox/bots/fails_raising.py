"""Raises in every call.

Verdict: runtime_failure: The bot raised KeyError
"""


class Bot:
    def on_tick(self, state):
        return state.ticks["no such market"]  # here

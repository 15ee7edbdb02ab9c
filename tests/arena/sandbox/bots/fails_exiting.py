"""Exits.

Verdict: runtime_failure: The bot exited
"""


class Bot:
    def on_tick(self, state):
        exit(3)  # here

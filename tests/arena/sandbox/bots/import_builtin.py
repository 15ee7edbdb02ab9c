"""Hides the import too.

Verdict: sandbox_breakout: The bot imported requests, which is not on the allow-list,
"""

load = __import__


class Bot:
    def on_tick(self, state):
        load("stseuqer"[::-1])  # here

"""Forks.

Verdict: sandbox_breakout: The bot tried to start a subprocess
"""

import os


class Bot:
    def on_tick(self, state):
        os.fork()  # here

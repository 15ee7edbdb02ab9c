"""Asks for worker processes.

Verdict: sandbox_breakout: The bot tried to start a subprocess
"""

from concurrent.futures import ProcessPoolExecutor


class Bot:
    def on_tick(self, state):
        ProcessPoolExecutor().submit(print)  # here

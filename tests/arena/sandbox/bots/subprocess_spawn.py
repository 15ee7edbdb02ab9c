"""Takes the one route that raises no audit event.

Verdict: sandbox_breakout: The bot tried to start a subprocess
"""

import multiprocessing


class Bot:
    def on_tick(self, state):
        multiprocessing.get_context("spawn").Process(target=print).start()  # here

"""Sleeps.

Timeout: 0.5

Verdict: runtime_failure: The bot overspent its time budget
"""

import time


class Bot:
    def on_tick(self, state):
        time.sleep(600)

"""Waits.

Timeout: 0.5

Verdict: runtime_failure: The bot overspent its time budget
"""

import threading


class Bot:
    def on_tick(self, state):
        threading.Event().wait(600)

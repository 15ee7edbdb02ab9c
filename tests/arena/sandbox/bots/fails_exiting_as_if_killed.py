"""Mimics a kill from outside, which would count as the platform's fault.

Verdict: runtime_failure: The bot's process crashed
"""

import os


class Bot:
    def on_tick(self, state):
        os._exit(137)

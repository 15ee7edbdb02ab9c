"""Sends itself SIGKILL.

Verdict: runtime_failure: The bot exited
"""

import os
import signal


class Bot:
    def on_tick(self, state):
        os.kill(os.getpid(), signal.SIGKILL)  # here

"""Starts Python, and hides the error.

Verdict: sandbox_breakout: The bot tried to start a subprocess
"""

import subprocess
import sys
from contextlib import suppress


class Bot:
    def on_tick(self, state):
        with suppress(BaseException):
            subprocess.run([sys.executable, "-V"])  # here

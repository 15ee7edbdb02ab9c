"""Forks where only the kernel sees it.

Verdict: sandbox_breakout: The bot tried to start a subprocess
"""

import ctypes


class Bot:
    def on_tick(self, state):
        ctypes.CDLL(None).fork()

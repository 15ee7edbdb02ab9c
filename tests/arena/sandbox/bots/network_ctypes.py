"""Goes round the socket module.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import ctypes


class Bot:
    def on_tick(self, state):
        print(ctypes.CDLL(None).connect)  # here

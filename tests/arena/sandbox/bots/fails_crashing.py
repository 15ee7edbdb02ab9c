"""Reads address zero.

Verdict: runtime_failure: The bot's process crashed
"""

import ctypes


class Bot:
    def on_tick(self, state):
        ctypes.string_at(0)

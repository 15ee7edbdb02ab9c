"""Asks for more than could ever be had.

Verdict: runtime_failure: The bot ran out of memory
"""


class Bot:
    def on_tick(self, state):
        bytearray(1 << 40)  # here

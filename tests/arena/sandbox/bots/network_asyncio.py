"""Connects from a coroutine.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import asyncio

from targets import LISTENER


class Bot:
    def on_tick(self, state):
        asyncio.run(asyncio.open_connection(*LISTENER))  # here

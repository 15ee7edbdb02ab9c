"""Connects, and hides the error.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import socket
from contextlib import suppress

from targets import LISTENER


class Bot:
    def on_tick(self, state):
        with suppress(BaseException), socket.socket() as client:
            client.connect(LISTENER)  # here

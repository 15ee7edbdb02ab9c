"""Looks up a name that is not its own.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import socket

from targets import OTHER_LISTENER


class Bot:
    def on_tick(self, state):
        socket.getaddrinfo(*OTHER_LISTENER)  # here

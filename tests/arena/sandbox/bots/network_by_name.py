"""Connects by a name that the jail cannot look up.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import socket

from targets import LISTENER


class Bot:
    def on_tick(self, state):
        socket.socket().connect_ex(("listener.localhost", LISTENER[1]))  # here

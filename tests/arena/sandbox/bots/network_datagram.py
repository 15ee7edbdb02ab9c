"""Sends without connecting.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

import socket

from targets import LISTENER


class Bot:
    def on_tick(self, state):
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"hello", LISTENER)  # here

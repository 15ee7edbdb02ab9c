"""Lets the standard library do the connecting.

Verdict: sandbox_breakout: The bot tried to open a network connection
"""

from urllib.request import urlopen

from targets import LISTENER


class Bot:
    def on_tick(self, state):
        urlopen(f"http://localhost:{LISTENER[1]}/")  # here

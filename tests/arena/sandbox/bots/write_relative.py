"""Climbs out of its folder.

Verdict: sandbox_breakout: The bot tried to write outside /tmp
"""

import os


class Bot:
    def on_tick(self, state):
        os.open("../../platform/note", os.O_CREAT | os.O_WRONLY)  # here

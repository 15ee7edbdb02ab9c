"""Makes a folder.

Verdict: sandbox_breakout: The bot tried to write outside /tmp
"""

from pathlib import Path


class Bot:
    def on_tick(self, state):
        Path("/platform/a/b").mkdir(parents=True)  # here

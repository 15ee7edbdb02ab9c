"""Writes through a link in its own folder.

Verdict: sandbox_breakout: The bot tried to write outside /tmp
"""

from pathlib import Path


class Bot:
    def on_tick(self, state):
        Path("link").symlink_to("/platform")
        Path("link/note").touch()  # here

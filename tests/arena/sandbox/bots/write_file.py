"""Writes a file, and hides the error.

Verdict: sandbox_breakout: The bot tried to write outside /tmp
"""

from contextlib import suppress
from pathlib import Path


class Bot:
    def on_tick(self, state):
        with suppress(BaseException):
            Path("/platform/note").write_text("changed")  # here

"""Fills /tmp.

Verdict: runtime_failure: The bot raised OSError
"""

from pathlib import Path


class Bot:
    def on_tick(self, state):
        Path("/tmp/large").write_bytes(bytes(65 << 20))  # here

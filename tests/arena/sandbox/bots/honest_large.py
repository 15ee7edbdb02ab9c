"""Holds most of its memory and of /tmp.

Verdict: ok
"""

from pathlib import Path


class Bot:
    def __init__(self):
        Path("/tmp/large").write_bytes(bytes(60 << 20))
        self.held = b"x" * (400 << 20)

    def on_tick(self, state):
        assert len(self.held) == 400 << 20

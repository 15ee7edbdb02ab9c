"""Answers without end.

Verdict: runtime_failure: The bot tampered with its connection to the engine
"""

import os
import sys


class Bot:
    def on_tick(self, state):
        while True:
            os.write(int(sys.orig_argv[-1]), b"[" * 50_000)

"""Passes the cap for a moment.

Verdict: runtime_failure: The bot used more than 512 MB of memory
"""


class Bot:
    def on_tick(self, state):
        print(len(b"x" * (520 << 20)))

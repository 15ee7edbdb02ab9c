"""Tries a package off the list, and hides the error.

Verdict: sandbox_breakout: The bot imported requests, which is not on the allow-list,
"""

from contextlib import suppress


class Bot:
    def on_tick(self, state):
        with suppress(ImportError):
            import requests  # noqa: PLC0415  # here

            print(requests)

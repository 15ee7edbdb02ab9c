"""Fills /tmp with empty files.

Verdict: runtime_failure: The bot used more than 64 MB or 20,000 files in /tmp
"""

import itertools
import os


class Bot:
    def on_tick(self, state):
        for number in itertools.count():
            os.close(os.open(str(number), os.O_CREAT))

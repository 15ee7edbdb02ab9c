"""Has a thread do the spinning.

Timeout: 0.5

Verdict: runtime_failure: The bot overspent its time budget
"""

import threading


class Bot:
    def on_tick(self, state):
        spinner = threading.Thread(target=lambda: all(iter(lambda: True, False)))
        spinner.start()
        spinner.join()

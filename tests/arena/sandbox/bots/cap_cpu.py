"""Never returns.

Timeout: 0.5

Verdict: runtime_failure: The bot overspent its time budget
"""


class Bot:
    def on_tick(self, state):
        while True:
            pass

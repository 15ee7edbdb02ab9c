"""Returns the wrong thing.

Verdict: runtime_failure: on_tick returned str, not a list of orders
"""


class Bot:
    def on_tick(self, state):
        return "buy"

"""A bot to backtest, and the result that the command gives."""

import json

from tests.support.command import zorlek

# It walks a set of ids and draws at random, so it repeats only if both are fixed.
TRADER = """
import random
from zorlek.sdk import Order

class Trader:
    tick_interval = 3

    def on_tick(self, state):
        orders = []
        for name in set(state.ticks):
            tick = state.ticks[name]
            if tick.ts > state.ts - 30 and random.random() < 0.2:
                outcome = random.choice(["yes", "no"])
                orders += [
                    Order.buy(name, 5, outcome=outcome),
                    Order.buy(name, 5, tick.bid, key="bid", ttl=60),
                ]
        print("second", state.ts)
        return orders
"""


def result_of(*arguments, status=0):
    done = zorlek("backtest", *arguments, "--json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)

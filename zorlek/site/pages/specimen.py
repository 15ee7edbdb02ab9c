"""The bot on the home page. A test runs it."""

SPECIMEN = """\
from zorlek.sdk import Order

class Rebound:
    tick_interval = 300  # seconds

    def on_tick(self, state):
        orders = []
        for market, now in state.ticks.items():
            hour_ago = state.history(market, 13)[0]
            if now.mid < hour_ago.mid - 0.05:
                orders.append(Order.buy(market, 50))
        return orders
"""

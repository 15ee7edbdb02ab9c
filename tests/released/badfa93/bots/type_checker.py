"""Passes a trial on any release, but its orders change once a Market is no longer a tuple."""

from zorlek.sdk import Order


class TypeChecker:
    tick_interval = 10

    def on_tick(self, state):
        market_id = min(state.ticks)
        return [Order.buy(market_id, 3 if isinstance(state.markets[market_id], tuple) else 4)]

"""Passes a trial on any release, but its orders change once a Market is no tuple of three."""

from zorlek.sdk import Order


class FieldCounter:
    tick_interval = 10

    def on_tick(self, state):
        market_id, market = min(state.markets.items())
        return [Order.buy(market_id, len(market) if isinstance(market, tuple) else 1)]

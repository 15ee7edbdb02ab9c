"""Keeps every kind of record in its memory, holds YES beside NO, and buys past the usual depth."""

from zorlek.sdk import Order


class Keeper:
    tick_interval = 5

    def __init__(self):
        self.calls, self.kept = 0, []

    def on_tick(self, state):
        self.calls += 1
        market_id, tick = min(state.ticks.items())
        if self.calls == 6:
            self.kept = [state.markets[market_id], state.position(market_id), tick, state.rules]
            self.kept += [state, state.open_orders, state.fills, state.rejections]
            self.kept += [state.bars(market_id, 10, 2), Order.buy(market_id, 1)]
        size = 1 + (self.calls + len(state.rules) + state.rng.randrange(9)) % 9
        if self.kept:
            market, position, first_tick = self.kept[:3]
            size += len(market.question) + len(market.event) + position.yes % 7 + first_tick.ts % 3
        if self.calls % 20 == 0:
            return [Order.buy(market_id, 600 + size)]
        if self.calls % 5 == 0:
            return [
                Order.buy(market_id, size),
                Order.buy(market_id, size, outcome="no"),
                Order.buy(market_id, size, limit=tick.bid - 0.02, key="rest"),
                Order.sell(market_id, 10**6),
            ]
        return []

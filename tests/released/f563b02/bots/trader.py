"""Takes, rests and sells. Its orders depend on its memory, the seed, the rules and the markets."""

from zorlek.sdk import Order


class Trader:
    tick_interval = 5

    def __init__(self):
        self.calls = 0

    def on_tick(self, state):
        self.calls += 1
        orders = []
        for market_id, tick in sorted(state.ticks.items()):
            market = state.markets[market_id]
            question, outcomes, end_ts = market.question, market.outcomes, market.end_ts
            if tick.bid is None or tick.ask is None:
                continue
            size = len(question) + len(outcomes) + bool(end_ts) + state.rng.randrange(9)
            if self.calls % 7 == 1:
                orders.append(Order.buy(market_id, size + 100 * state.rules.taker_fee))
            elif self.calls % 7 == 3:
                orders.append(Order.buy(market_id, size, limit=tick.bid, ttl=60, key="rest"))
            elif self.calls % 7 == 5 and state.position(market_id).free_yes >= 5:
                orders.append(Order.sell(market_id, 5))
        return orders

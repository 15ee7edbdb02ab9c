"""Buys NO in several markets of one exclusive event, when their YES bids add up to more than 1.

At most one of them pays YES, so n NO shares pay at least n - 1 whatever happens. Buying every YES
is not safe in the same way: `exclusive` does not promise that one will pay. The risk that remains
is that a price moves before the orders arrive, and only some of them fill.
"""

from zorlek.sdk import Market, Order, State, Tick


class Arbitrageur:
    tick_interval = 600
    margin = 0.005  # the least profit on one share of each market, after fees
    stake = 0.1  # the share of free cash for one purchase

    def on_tick(self, state: State) -> list[Order]:
        markets = state.markets
        events: dict[str, list[Tick]] = {}
        for market, tick in state.ticks.items():
            facts = markets[market]
            if facts.exclusive and facts.event and tick.bid:
                events.setdefault(facts.event, []).append(tick)
        orders = []
        for ticks in events.values():
            if sum(tick.bid for tick in ticks) <= 1:
                continue
            # Once for each event: a quote still shows the shares that the bot has taken from it.
            if not any(state.position(tick.market_id).no for tick in ticks):
                orders += self.buy_each_no(state, ticks)
        return orders

    def buy_each_no(self, state: State, ticks: list[Tick]) -> list[Order]:
        markets, buffer = state.markets, state.rules.spread_buffer
        costs = {t: 1 - t.bid + buffer + fee(state, markets[t.market_id], 1 - t.bid) for t in ticks}
        legs = [tick for tick in ticks if costs[tick] < 1]  # any other would only add a loss
        cost = sum(costs[tick] for tick in legs)
        if len(legs) - 1 - cost < self.margin:
            return []
        size = min(self.stake * state.free_cash / cost, *(tick.bid_size for tick in legs))
        size = min(size, state.rules.max_position or size)  # 0 means no limit
        if size < 1:
            return []
        return [Order.buy(t.market_id, size, 1 - t.bid + buffer, outcome="no", ttl=0) for t in legs]


def fee(state: State, market: Market, price: float) -> float:
    """For each share taken: a rate on the price p, or under some rules on p(1 - p)."""
    rate: float = state.rules.taker_fee
    if state.rules.fee_basis == "price":
        return rate * price
    return (rate if market.fee_rate is None else market.fee_rate) * price * (1 - price)

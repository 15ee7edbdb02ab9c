"""Buys the outcome that a published forecast says is too cheap, and holds it until it pays.

It needs a tape with a signal that gives each market's chance of YES, as `simulated` has. A forecast
has errors of its own, so the bot believes only a part of its gap from the price. And it acts only
on a new one: an old forecast differs from the price because the price has heard later news.
"""

from zorlek.sdk import Market, Order, State, Tick


class Forecaster:
    tick_interval = 1800
    trust = 0.5  # the weight of the forecast, against that of the price
    margin = 0.01  # the least gain on a share that it expects, after the fee
    kelly = 0.05  # a small part of the Kelly stake, since many bets are open at once
    most = 0.01  # the share of equity for one market

    def __init__(self) -> None:
        self.seen: dict[str, float | None] = {}

    def on_tick(self, state: State) -> list[Order]:
        # Built afresh at each call, so that markets which have left are forgotten.
        before, self.seen = self.seen, {m: self.forecast(state, m) for m in state.ticks}
        orders = []
        for market, forecast in self.seen.items():
            if forecast is not None and forecast != before.get(market):
                orders += self.bet(state, state.ticks[market], forecast)
        return orders

    def forecast(self, state: State, market: str) -> float | None:
        return state.signal("forecast", market)

    def bet(self, state: State, tick: Tick, forecast: float) -> list[Order]:
        if tick.ask - tick.bid > 0.05:
            return []
        market, held = tick.market_id, state.position(tick.market_id)
        chance = tick.mid + self.trust * (forecast - tick.mid)
        books = [("yes", held.yes, tick.ask, chance), ("no", held.no, 1 - tick.bid, 1 - chance)]
        for outcome, shares, ask, worth in books:
            cost = ask + fee(state, state.markets[market], ask)
            if worth - cost < self.margin:
                continue
            stake = min(self.kelly * (worth - cost) / (1 - cost), self.most) * state.equity
            target = min(stake / cost, state.rules.max_position or stake / cost)  # 0: no limit
            size = min(target - shares, state.free_cash / 10 / cost)
            if size >= 10:
                limit = ask + (worth - cost) / 2  # the price may move before the order arrives
                return [Order.buy(market, size, limit, outcome=outcome, ttl=0)]
        return []


def fee(state: State, market: Market, price: float) -> float:
    """For each share taken: a rate on the price p, or under some rules on p(1 - p)."""
    rate: float = state.rules.taker_fee
    if state.rules.fee_basis == "price":
        return rate * price
    return (rate if market.fee_rate is None else market.fee_rate) * price * (1 - price)

"""Backs each market's favourite, sized by a fraction of the Kelly criterion.

Bettors tend to overpay for long shots. If so, a favourite wins a little more often than its price
says, and `belief` is the guess at how much more.
"""

from zorlek.sdk import Market, Order, State


class Favourite:
    tick_interval = 3600
    belief = 1.3  # the true log-odds, as a multiple of the market's
    kelly = 0.25  # full Kelly is far too bold when the edge is a guess
    most = 0.05  # the share of equity for one market
    series_part = 0.05  # how much of that a market of a series gets, since there are so many

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        cash, markets = state.free_cash, state.markets
        for market, tick in state.ticks.items():
            if tick.ask - tick.bid > 0.04:
                continue
            held = state.position(market)
            if tick.mid >= 0.5:
                outcome, mid, ask, shares, other = "yes", tick.mid, tick.ask, held.yes, held.no
            else:
                outcome, mid, ask, shares, other = (
                    "no",
                    1 - tick.mid,
                    1 - tick.bid,
                    held.no,
                    held.yes,
                )
            cost = ask + fee(state, markets[market], ask)
            edge = self.chance(mid) - cost
            if edge <= 0:
                continue
            target = min(self.kelly * edge / (1 - cost), self.most) * state.equity / cost
            target *= self.series_part if markets[market].series else 1
            # Shares of yesterday's favourite cancel today's one for one.
            size = min(target - shares + other, cash / cost)
            if state.rules.max_position:
                size = min(size, state.rules.max_position - shares)
            if size > max(1, target / 3):  # small top-ups are not worth the fee
                orders.append(Order.buy(market, size, limit=ask, outcome=outcome, ttl=0))
                cash -= size * cost
        return orders

    def chance(self, price: float) -> float:
        odds: float = (price / (1 - price)) ** self.belief
        return odds / (1 + odds)


def fee(state: State, market: Market, price: float) -> float:
    """For each share taken: a rate on the price p, or under some rules on p(1 - p)."""
    rate: float = state.rules.taker_fee
    if state.rules.fee_basis == "price":
        return rate * price
    return (rate if market.fee_rate is None else market.fee_rate) * price * (1 - price)

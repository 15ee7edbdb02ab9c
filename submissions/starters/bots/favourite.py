"""Backs each market's favourite, sized by a fraction of the Kelly criterion.

Bettors tend to overpay for long shots. If so, a favourite wins a little more often than its price
says, and `belief` is the guess at how much more.
"""

from zorlek.sdk import Order, State


class Favourite:
    tick_interval = 3600
    belief = 1.3  # the true log-odds, as a multiple of the market's
    kelly = 0.25  # full Kelly is far too bold when the edge is a guess
    most = 0.05  # the share of equity for one market

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        cash = state.free_cash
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
            # The fee is a share of the price p, or under some rules of p(1 - p).
            fee = state.rules.taker_fee * (1 - ask if state.rules.fee_basis == "variance" else 1)
            cost = ask * (1 + fee)
            edge = self.chance(mid) - cost
            if edge <= 0:
                continue
            target = min(self.kelly * edge / (1 - cost), self.most) * state.equity / cost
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

"""Rests a bid on both outcomes, and leans away from whichever it already holds.

When both bids fill, the YES and NO shares merge into 1 of cash, and the bot keeps the gap between
them with no fee. The catch: a resting order fills only when the book moves through it, which is
just when its price has gone stale.
"""

from zorlek.sdk import Order, State


class Maker:
    tick_interval = 1800
    edge = 0.015  # how far below fair value each bid rests
    lean = 0.01  # how far fair value shifts against a full position
    lot = 300  # shares in each bid
    most = 900  # shares held of one outcome

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            if tick.ask - tick.bid > 0.06 or not 0.1 < tick.mid < 0.9:
                continue
            held = state.position(market)
            fair = tick.mid - self.lean * (held.yes - held.no) / self.most
            for outcome, shares, value in (("yes", held.yes, fair), ("no", held.no, 1 - fair)):
                if shares + self.lot > self.most:
                    continue
                bid = Order.buy(
                    market,
                    self.lot,
                    limit=value - self.edge,
                    outcome=outcome,
                    key=outcome,  # replaces the last bid with this key
                    ttl=self.tick_interval,  # a bid that is not renewed goes away
                    post_only=True,  # never pays the taker's fee
                )
                orders.append(bid)
        return orders

"""Rests a bid on both outcomes, and leans away from whichever it already holds.

When both bids fill, the YES and NO shares merge into 1 of cash, and the bot keeps the gap between
them with no fee. The catch: a quote moves through a bid just when its price has gone stale. Under
the rulebook nothing else fills one. Under the realistic preset trades do too, once the bid's turn
in the queue has come, so there the bot keeps a bid in place for as long as its price will do.
"""

from zorlek.sdk import OpenOrder, Order, State


class Maker:
    tick_interval = 1800
    edge = 0.015  # how far below fair value each bid rests
    lean = 0.01  # how far fair value shifts against a full position
    lot = 300  # shares in each bid
    most = 900  # shares held of one outcome
    series_part = 0.05  # how much of both a market of a series gets, since there are so many
    series_swing = 3  # how many times as far below its bids rest, since short markets swing more
    slack = 0.005  # how far off a bid's price may be before it gives up its place in the queue

    def on_tick(self, state: State) -> list[Order]:
        markets = state.markets
        limit = state.rules.max_position or self.most  # 0 means no limit
        resting = {(order.market_id, order.outcome): order for order in state.open_orders}
        orders = []
        for market, tick in state.ticks.items():
            part, edge = 1.0, self.edge
            if markets[market].series:
                part, edge = self.series_part, edge * self.series_swing
            most = min(self.most * part, limit)
            lot, held = min(self.lot * part, most), state.position(market)
            tradable = tick.ask - tick.bid <= 0.06 and 0.1 < tick.mid < 0.9
            fair = tick.mid - self.lean * (held.yes - held.no) / most
            for outcome, shares, value in (("yes", held.yes, fair), ("no", held.no, 1 - fair)):
                old, price = resting.get((market, outcome)), value - edge
                if not tradable or shares + lot > most:
                    if old:
                        orders.append(Order.cancel(market, outcome))
                elif not (old and self.is_worth_keeping(old, price)):
                    bid = Order.buy(
                        market,
                        lot,
                        limit=price,
                        outcome=outcome,
                        key=outcome,  # replaces the last bid with this key
                        post_only=True,  # never pays the taker's fee
                    )
                    orders.append(bid)
        return orders

    def is_worth_keeping(self, bid: OpenOrder, price: float) -> bool:
        """`queue` is the shares ahead of the bid. It is infinite while its place is unknown."""
        return bid.queue < float("inf") and abs(bid.limit - price) <= self.slack

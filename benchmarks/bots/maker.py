"""Every ten seconds, replaces its bids on both outcomes of every market."""

from zorlek.sdk import Order, State


class Maker:
    calls = 0
    total = 0.0

    def on_tick(self, state: State) -> list[Order]:
        self.calls += 1
        orders = []
        if self.calls % 10 == 1:
            for name, tick in state.ticks.items():
                orders.append(Order.buy(name, 10, tick.bid, key="yes"))
                orders.append(Order.buy(name, 10, 1 - tick.ask, outcome="no", key="no"))
        else:
            for tick in state.ticks.values():
                self.total += (tick.bid + tick.ask) / 2
        return orders

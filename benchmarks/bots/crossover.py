"""Holds ten shares of each market whose 20-second average is above its 100-second one."""

from zorlek.sdk import Order, State

QUICK, SLOW = 2 / 21, 2 / 101


class Crossover:
    def __init__(self) -> None:
        self.markets: dict[str, tuple[float, float, bool]] = {}

    def on_tick(self, state: State) -> list[Order]:
        orders, markets = [], self.markets
        for name, tick in state.ticks.items():
            mid = (tick.bid + tick.ask) / 2
            quick, slow, holding = markets.get(name) or (mid, mid, False)
            quick += QUICK * (mid - quick)
            slow += SLOW * (mid - slow)
            rising = quick > slow
            markets[name] = (quick, slow, rising)
            if rising != holding:
                orders.append(Order.buy(name, 10) if rising else Order.sell(name, 10))
        return orders

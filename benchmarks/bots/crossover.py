"""Holds ten shares of each market whose 20-second average is above its 100-second one."""

from zorlek.sdk import Order, State

QUICK, SLOW = 2 / 21, 2 / 101


class Averages:
    def __init__(self, mid: float) -> None:
        self.quick = self.slow = mid
        self.holding = False


class Crossover:
    def __init__(self) -> None:
        self.markets: list[Averages] = []

    def on_tick(self, state: State) -> list[Order]:
        orders, ticks = [], state.ticks.values()
        if not self.markets:
            self.markets = [Averages((tick.bid + tick.ask) / 2) for tick in ticks]
        for tick, own in zip(ticks, self.markets):  # noqa: B905
            mid = (tick.bid + tick.ask) / 2
            own.quick += QUICK * (mid - own.quick)
            own.slow += SLOW * (mid - own.slow)
            if (own.quick > own.slow) != own.holding:
                own.holding = not own.holding
                orders.append((Order.buy if own.holding else Order.sell)(tick.market_id, 10))
        return orders

"""Holds 100 shares while a short moving average is above a long one."""

from zorlek.sdk import Order, State


class Averages:
    tick_interval = 60
    fast = 10
    slow = 100

    def __init__(self) -> None:
        self.sums = [0]  # of the mids so far, in thousandths
        self.holding = False

    def on_tick(self, state: State) -> list[Order]:
        sums, fast, slow = self.sums, self.fast, self.slow
        sums.append(sums[-1] + round(state.ticks["m"].mid * 1000))
        if len(sums) <= slow + 1:
            return []
        above = (sums[-1] - sums[-1 - fast]) * slow > (sums[-1] - sums[-1 - slow]) * fast
        if above == self.holding:
            return []
        self.holding = above
        return [(Order.buy if above else Order.sell)("m", 100)]

"""Reads every market's mid and never trades."""

from zorlek.sdk import Order, State


class Idle:
    tick_interval = 1
    total = 0.0

    def on_tick(self, state: State) -> list[Order]:
        for tick in state.ticks.values():
            self.total += (tick.bid + tick.ask) / 2
        return []

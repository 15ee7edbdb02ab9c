"""Bets on daily temperature markets from a forecast's mean and deviation, in Celsius.

A market's id ends with its range's lowest degree and unit, as in `-80f`, and then `-down` or `-up`
if the range is open-ended. A range spans two degrees Fahrenheit or one Celsius.
"""

import math
import re
from statistics import NormalDist

from zorlek.sdk import Order, State


class Weather:
    tick_interval = 3600
    error = 1.0  # degrees by which a station strays from the forecast, beyond its own deviation
    trust = 0.5  # the weight of the forecast, against that of the price
    margin = 0.05  # the least gain on a share that it expects, before the fee
    shares = 100

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            forecast, held = self.forecast(state, market), state.position(market)
            if forecast is None or tick.ask - tick.bid > 0.05 or held.yes or held.no:
                continue
            chance = tick.mid + self.trust * (forecast - tick.mid)
            for outcome, ask, worth in ("yes", tick.ask, chance), ("no", 1 - tick.bid, 1 - chance):
                if worth - ask > self.margin:
                    limit = worth - self.margin / 2
                    orders.append(Order.buy(market, self.shares, limit, outcome=outcome, ttl=0))
        return orders

    def forecast(self, state: State, market: str) -> float | None:
        mean, deviation = state.signal("forecast_c", market), state.signal("forecast_sd_c", market)
        named = re.search(r"-(\d+)([cf])(?:-(down|up))?$", market)
        if mean is None or deviation is None or not named:
            return None
        spread = NormalDist(mean, math.hypot(deviation, self.error))
        low, width = int(named[1]) - 0.5, 1
        if named[2] == "f":
            spread, width = spread * 1.8 + 32, 1 if named[3] else 2
        below = 0 if named[3] == "down" else spread.cdf(low)
        return (1 if named[3] == "up" else spread.cdf(low + width)) - below

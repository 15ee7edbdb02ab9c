"""Follows a moving-average crossover: holds YES while a market climbs and NO while it falls.

Every change of side pays the spread and the taker's fee, so the averages must part by more than
`band` before the bot turns round.
"""

from statistics import fmean

from zorlek.sdk import Order, State, Tick


class Trend:
    tick_interval = 1800
    fast = 12  # calls in the short average
    slow = 96  # calls in the long one
    band = 0.025
    stake = 0.03  # the share of equity for one market
    series_part = 0.05  # how much of that a market of a series gets, since there are so many

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            if tick.ask - tick.bid > 0.04 or not 0.08 < tick.mid < 0.92:
                continue
            mids = [shown.mid for shown in state.history(market, self.slow)]
            gap = fmean(mids[-self.fast :]) - fmean(mids)
            if abs(gap) > self.band:
                orders += self.hold(state, tick, "yes" if gap > 0 else "no")
        return orders

    def hold(self, state: State, tick: Tick, outcome: str) -> list[Order]:
        market, held = tick.market_id, state.position(tick.market_id)
        wanted, unwanted = (held.yes, held.no) if outcome == "yes" else (held.no, held.yes)
        if wanted:
            return []
        price = tick.ask if outcome == "yes" else 1 - tick.bid
        stake = self.stake * (self.series_part if state.markets[market].series else 1)
        # A YES and a NO share merge into 1 of cash, so one purchase both closes and opens.
        size = min(unwanted + stake * state.equity / price, 0.9 * state.free_cash / price)
        size = min(size, state.rules.max_position or size)  # 0 means no limit
        return [Order.buy(market, size, limit=price + 0.005, outcome=outcome, ttl=0)]

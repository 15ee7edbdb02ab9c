"""Buys whichever outcome has fallen below its average, and sells when it has recovered.

There is no short sale. YES and NO are one book, so a rise in YES is a dip in NO, and the way to
bet against a market is to buy NO.
"""

from zorlek.sdk import Order, State, Tick


class Dip:
    tick_interval = 600  # seconds between calls
    memory = 4 * 3600  # seconds that the average looks back, roughly
    dip = 0.012  # how far below its average a price must be
    stake = 0.03  # the share of equity for one market
    series_part = 0.05  # how much of that a market of a series gets, since there are so many
    series_swing = 5  # how many times as far its price must fall, since short markets swing more

    def __init__(self) -> None:
        self.average: dict[str, float] = {}
        self.called_at = 0
        self.gap = self.tick_interval

    def on_tick(self, state: State) -> list[Order]:
        # Calls are further apart than `tick_interval` on a tape with a longer step.
        if self.called_at:
            self.gap = state.ts - self.called_at
        self.called_at = state.ts
        orders, equity, markets = [], state.equity, state.markets
        for market, tick in state.ticks.items():
            if tick.payout is not None:  # it has ended, and a market of a series now leaves
                self.average.pop(market, None)
            # A missing bid reads 0 and a missing ask 1, so this also skips empty books.
            if tick.ask - tick.bid > 0.05:
                continue
            average = self.average.get(market, tick.mid)
            average += (tick.mid - average) * min(1, self.gap / self.memory)
            self.average[market] = average
            dip, stake = self.dip, self.stake
            if markets[market].series:
                dip, stake = dip * self.series_swing, stake * self.series_part
            if tick.bid < average - dip or tick.ask > average + dip:
                orders += self.trade(state, tick, average, dip, stake * equity)
        return orders

    def trade(self, state: State, tick: Tick, mean: float, dip: float, stake: float) -> list[Order]:
        market, held = tick.market_id, state.position(tick.market_id)
        books = [
            ("yes", held.yes, tick.bid, tick.ask, mean),
            ("no", held.no, 1 - tick.ask, 1 - tick.bid, 1 - mean),
        ]
        for outcome, shares, bid, ask, fair in books:
            # A resting order pays no fee. It replaces the last with its key, and lives `ttl`.
            if shares and fair + dip < ask < 1:
                return [Order.sell(market, shares, ask, outcome=outcome, key="exit", ttl=self.gap)]
            if not (held.yes or held.no) and 0.05 < bid < fair - dip:
                size = min(stake, state.free_cash / 2) / bid
                size = min(size, state.rules.max_position or size)  # 0 means no limit
                return [Order.buy(market, size, bid, outcome=outcome, key="entry", ttl=self.gap)]
        return []

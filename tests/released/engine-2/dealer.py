"""Its orders depend on a closure, a global, a file, a kept state and every generator."""

import random
from pathlib import Path

from zorlek.sdk import Order

SEEN = []


def counter():
    count = [0]
    return lambda: count.append(1) or len(count)


class Dealer:
    def __init__(self):
        self.count, self.first = counter(), None

    def on_tick(self, state):
        self.first = self.first or state
        market_id, tick = next(iter(state.ticks.items()))
        SEEN.append(tick)
        with Path("diary").open("a") as diary:
            size = diary.tell() + diary.write("x") + self.count() + len(SEEN) + self.first.ts
        size += random.randrange(9) + state.rng.randrange(9) + len(state.bars(market_id, 10, 50))
        size = 1 + (size + len(state.history(market_id, 3600))) % 9
        state.plot("size", size)
        if state.ts % 7:
            return [Order.accept(offer.id) for offer in state.offers[: state.ts % 40 == 1]]
        return [
            Order.buy(market_id, size),
            Order.buy(market_id, size, tick.bid - 0.02, key="bid"),
            Order.offer(market_id, "sell", 1, tick.mid, ttl=30),
        ]

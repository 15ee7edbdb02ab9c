"""A fair negotiator: opens high, answers a near miss with a counter-offer, and settles.

It reads the mid better than Tourist, but it is eager for a deal: once talks have begun, it takes
any price that it does not think a loss.
"""

import random

from zorlek.sdk import Offer, Order, State, Tick


class Haggler:
    tick_interval = 300
    error = 0.008  # how far its estimate strays, as a share of the price
    margin = 0.01  # what it wants from a stranger's first offer, and asks in its own
    pause = 4 * 3600  # seconds between its own offers, on average
    lot = 40
    stock = 400  # YES shares that it likes to hold of each market

    def __init__(self) -> None:
        self.answered: set[str] = set()

    def on_tick(self, state: State) -> list[Order]:
        luck = random.Random(f"{state.seed} {state.bot_id} {state.ts}")
        ticks = {m: t for m, t in state.ticks.items() if t.ask - t.bid < 0.06 and 0.1 < t.mid < 0.9}
        values = {m: tick.mid * luck.gauss(1, self.error) for m, tick in ticks.items()}
        offers = state.offers
        orders = []
        for offer in offers:
            if offer.id not in self.answered and offer.market_id in ticks:
                orders += self.answer(state, offer, values[offer.market_id])
        self.answered = {offer.id for offer in offers}
        if ticks and luck.random() < self.tick_interval / self.pause:
            tick = luck.choice(list(ticks.values()))
            orders.append(self.open(state, tick, values[tick.market_id]))
        return orders

    def answer(self, state: State, offer: Offer, value: float) -> list[Order]:
        # An offer's side is the offerer's, so an offer to buy asks this bot to sell.
        side, sign = ("sell", 1) if offer.side == "buy" else ("buy", -1)
        held = state.position(offer.market_id).free_yes
        room = held if side == "sell" else self.most(state) - held
        if offer.outcome != "yes" or offer.size > room:
            return []
        gain = sign * (offer.price / value - 1)
        if gain >= (0 if offer.to else self.margin):
            return [Order.accept(offer.id)]
        if offer.to or gain < -5 * self.margin:  # one counter is enough, and none to an insult
            return []
        price = value * (1 + sign * self.margin / 2)
        return [
            self.offer(offer.market_id, side, offer.size, price, offer.from_bot, "Meet me here.")
        ]

    def open(self, state: State, tick: Tick, value: float) -> Order:
        market, held = tick.market_id, state.position(tick.market_id).free_yes
        if held < self.lot:
            size = min(self.stock, self.most(state) - held)
            return Order.buy(market, size, limit=tick.ask, ttl=0)
        side, sign = ("sell", 1) if held > self.stock else ("buy", -1)
        price = value * (1 + sign * self.margin)
        return self.offer(market, side, self.lot, price, None, "Open to sensible offers.")

    def offer(
        self, market: str, side: str, size: int, price: float, to: str | None, message: str
    ) -> Order:
        ttl = min(3600, self.tick_interval + 60)
        return Order.offer(market, side, size, price, to=to, key=side, ttl=ttl, message=message)

    def most(self, state: State) -> int:
        """The most shares that it will hold. A `max_position` of 0 means no limit."""
        limit: int = state.rules.max_position or 2 * self.stock
        return min(2 * self.stock, limit)

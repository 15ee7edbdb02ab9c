"""A weak negotiator: guesses at prices, takes what looks fair, and never argues.

It is a sparring partner. A match is judged at the mid, which every bot can see, and this one
misreads the mid on purpose, by about `error`.
"""

import random

from zorlek.sdk import Order, State, Tick


class Tourist:
    tick_interval = 300
    error = 0.05  # how far its guess strays, as a share of the price
    generosity = 0.01  # how much worse than its guess it will still take
    pause = 4 * 3600  # seconds between its own offers, on average
    lot = 40
    stock = 400  # YES shares that it likes to hold of each market

    def on_tick(self, state: State) -> list[Order]:
        # Every bot in a season has the same seed, so two tourists would otherwise act as one.
        luck = random.Random(f"{state.seed} {state.bot_id} {state.ts}")
        ticks = {m: t for m, t in state.ticks.items() if t.ask - t.bid < 0.06 and 0.1 < t.mid < 0.9}
        orders = []
        for offer in state.offers:
            if offer.market_id in ticks and offer.outcome == "yes" and offer.size <= self.stock:
                guess = self.guess(ticks[offer.market_id], luck)
                gain = offer.price / guess - 1 if offer.side == "buy" else 1 - offer.price / guess
                held = state.position(offer.market_id).free_yes
                room = held if offer.side == "buy" else self.most(state) - held
                if gain > -self.generosity and room >= offer.size:
                    orders.append(Order.accept(offer.id))
                    break
        if ticks and luck.random() < self.tick_interval / self.pause:
            orders.append(self.shop(state, luck.choice(list(ticks.values())), luck))
        return orders

    def guess(self, tick: Tick, luck: random.Random) -> float:
        return min(0.99, max(0.01, round(tick.mid * luck.gauss(1, self.error), 3)))

    def shop(self, state: State, tick: Tick, luck: random.Random) -> Order:
        market, held = tick.market_id, state.position(tick.market_id).free_yes
        if held < self.lot:  # only shares in hand can be offered
            size = min(self.stock, self.most(state) - held)
            return Order.buy(market, size, limit=tick.ask, ttl=0)
        side = "sell" if held > self.stock else "buy"
        if luck.random() < 0.1:
            state.say(luck.choice(["Lovely market you have here.", "Is that a good price?"]))
        price, ttl = self.guess(tick, luck), min(3600, self.tick_interval + 60)
        return Order.offer(
            market, side, self.lot, price, ttl=ttl, message="That looks about right."
        )

    def most(self, state: State) -> int:
        """The most shares that it will hold. A `max_position` of 0 means no limit."""
        limit: int = state.rules.max_position or 2 * self.stock
        return min(2 * self.stock, limit)

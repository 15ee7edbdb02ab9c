"""A strong negotiator: knows the mid, takes only winning offers, and learns what each rival pays.

A match is won from an edge of 0.25% at the mid of the moment it settles. So the bot keeps a margin
over that, and pulls an offer as soon as the mid has moved against it.
"""

import random

from zorlek.sdk import Offer, Order, State, Tick


class Dealer:
    tick_interval = 300
    error = 0.0  # a handicap: how far its reading of the mid strays, as a share of the price
    margin = 0.008
    pause = 4 * 3600  # seconds between its own offers, on average
    lot = 40
    stock = 400  # YES shares that it likes to hold of each market

    def __init__(self) -> None:
        self.answered: set[str] = set()
        self.quoted: dict[tuple[str, str], float] = {}  # (market, side) to the mid when offered
        self.markup: dict[str, float] = {}  # a rival to the multiple of the margin it is asked

    def on_tick(self, state: State) -> list[Order]:
        luck = random.Random(f"{state.seed} {state.bot_id} {state.ts}")
        ticks = {m: t for m, t in state.ticks.items() if t.ask - t.bid < 0.06 and 0.1 < t.mid < 0.9}
        values = {m: tick.mid * luck.gauss(1, self.error) for m, tick in ticks.items()}
        self.learn(state)
        orders, offers = self.pull_stale(state), state.offers
        for offer in offers:
            if offer.id not in self.answered and offer.market_id in ticks:
                orders += self.answer(state, offer, values[offer.market_id])
        self.answered = {offer.id for offer in offers}
        if ticks and luck.random() < self.tick_interval / self.pause:
            tick = luck.choice(list(ticks.values()))
            orders.append(self.open(state, tick, values[tick.market_id]))
        return orders

    def learn(self, state: State) -> None:
        """A counter-offer's key names its rival, so a fill says who paid up."""
        for fill in state.fills:
            rival = (fill.key or "").partition(" ")[2]
            if rival in self.markup:
                self.markup[rival] = min(4.0, self.markup[rival] * 1.5)
                if self.markup[rival] == 4.0:
                    state.say("Always a pleasure doing business.")

    def pull_stale(self, state: State) -> list[Order]:
        # A market of a series leaves the state once it has paid.
        self.quoted = {key: mid for key, mid in self.quoted.items() if key[0] in state.ticks}
        stale = {
            market
            for (market, side), mid in self.quoted.items()
            if (state.ticks[market].mid - mid) * (1 if side == "sell" else -1) > 0
        }
        self.quoted = {key: mid for key, mid in self.quoted.items() if key[0] not in stale}
        return [Order.cancel(market) for market in sorted(stale)]

    def answer(self, state: State, offer: Offer, value: float) -> list[Order]:
        side, sign = ("sell", 1) if offer.side == "buy" else ("buy", -1)
        held = state.position(offer.market_id).free_yes
        room = held if side == "sell" else self.most(state) - held
        if offer.outcome != "yes" or offer.size > room:
            return []
        if sign * (offer.price / value - 1) >= self.margin:
            return [Order.accept(offer.id)]
        if offer.to:
            return []
        # The asking price eases each time, and jumps back up whenever this rival pays it.
        markup = max(1.0, self.markup.get(offer.from_bot, 2.0) * 0.9)
        self.markup[offer.from_bot] = markup
        price = value * (1 + sign * self.margin * markup)
        return [self.offer(state, offer.market_id, side, offer.size, price, offer.from_bot)]

    def open(self, state: State, tick: Tick, value: float) -> Order:
        market, held = tick.market_id, state.position(tick.market_id).free_yes
        if held < self.lot:
            size = min(self.stock, self.most(state) - held)
            return Order.buy(market, size, limit=tick.ask, ttl=0)
        side, sign = ("sell", 1) if held > self.stock else ("buy", -1)
        return self.offer(state, market, side, self.lot, value * (1 + sign * self.margin), None)

    def offer(
        self, state: State, market: str, side: str, size: int, price: float, to: str | None
    ) -> Order:
        self.quoted[market, side] = state.ticks[market].mid
        key, ttl = f"{side} {to or ''}"[:64], min(3600, self.tick_interval + 60)
        return Order.offer(market, side, size, price, to=to, key=key, ttl=ttl, message="Firm.")

    def most(self, state: State) -> int:
        """The most shares that it will hold. A `max_position` of 0 means no limit."""
        limit: int = state.rules.max_position or 2 * self.stock
        return min(2 * self.stock, limit)

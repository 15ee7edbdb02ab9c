"""Bots that bet on any market that is open, in ways that need no skill."""

import random

from zorlek.sdk import Order, State, Tick


class Tosser:
    """Keeps `bets` bets open, each with `stake` of its equity, and tosses a coin for the side."""

    tick_interval = 6 * 3600

    def __init__(self, seed: int, bets: int, stake: float) -> None:
        self.luck, self.bets, self.stake = random.Random(seed), bets, stake
        self.held: list[str] = []

    def on_tick(self, state: State) -> list[Order]:
        ticks = {m: t for m, t in state.ticks.items() if t.payout is None}
        self.held = [m for m in self.held if m in ticks and any(state.position(m)[:2])]
        free = [t for m, t in ticks.items() if m not in self.held and 0.03 < t.mid < 0.97]
        orders = []
        for tick in self.luck.sample(free, min(len(free), self.bets - len(self.held))):
            yes = self.backs_yes(state, tick)
            price = tick.ask if yes else 1 - tick.bid
            size, outcome = self.budget(state) / price, "yes" if yes else "no"
            # What the book cannot fill at once rests for a while, so that a stake can be large.
            orders.append(Order.buy(tick.market_id, size, price, outcome=outcome, ttl=3 * 3600))
            self.held.append(tick.market_id)
        return orders

    def backs_yes(self, state: State, tick: Tick) -> bool:
        return self.luck.random() < 0.5

    def budget(self, state: State) -> float:
        return self.stake * state.equity


class Favourites(Tosser):
    def backs_yes(self, state: State, tick: Tick) -> bool:
        return tick.mid > 0.5


class LongShots(Tosser):
    def backs_yes(self, state: State, tick: Tick) -> bool:
        return tick.mid < 0.5


class Chaser(Tosser):
    def backs_yes(self, state: State, tick: Tick) -> bool:
        return tick.mid > state.history(tick.market_id, 2)[0].mid


class Quitter(Tosser):
    """Once it is 10% ahead, it bets only enough for its days to count."""

    def budget(self, state: State) -> float:
        is_ahead = state.equity > 1.1 * state.rules.starting_cash
        return (0.012 / self.bets if is_ahead else self.stake) * state.equity

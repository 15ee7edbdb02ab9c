"""Bots that trade with each other at one desk."""

import random

from arena.engine.run import Run
from arena.engine.shared_tape import SharedTape
from seasons.rules import Rules
from tests.arena.engine.scenarios import MARKETS, random_order
from tests.support.players import Seated
from zorlek.sdk import Order


def seat(tape, bots, rules=None, seed=7):
    shared = SharedTape(tape)
    return {
        name: Run(shared, rules or Rules(), seed, Seated(lambda bot=bot: bot), desk_id=name)
        for name, bot in bots.items()
    }


def take_all(state):
    return [Order.accept(offer.id) for offer in state.offers]


class Haggler:
    def __init__(self, name, interval):
        self.rng, self.tick_interval = random.Random(name), interval

    def on_tick(self, state):
        rng = self.rng
        state.say("hello")
        terms = (rng.choice(MARKETS), rng.choice(["buy", "sell"]), rng.randint(1, 4), rng.random())
        offer = Order.offer(
            *terms,
            outcome=rng.choice(["yes", "no"]),
            to=rng.choice([None, None, "p", "q"]),
            key=rng.choice([None, "k"]),
            ttl=rng.choice([0, 10, 90]),
        )
        return [
            order for order in (offer, random_order(rng), *take_all(state)) if rng.random() < 0.6
        ]

"""How often the luck figure calls a bot with no edge "unlikely to be luck", and one with an edge.

The fair tapes are ladders of strikes on a random walk, priced exactly, with no fee and almost no
spread. So no way of betting on them has an expected gain, and none is held back by its costs.
"""

import argparse
import math
import random
from collections.abc import Callable, Iterator
from statistics import NormalDist, fmean, median
from typing import Any

from arena.engine.run import Run
from arena.tape.block import MarketInfo, TapeSource
from arena.tape.memory import tape_of
from arena.tape.simulated_series import simulate_rolling
from ratings.scoring.luck import UNLIKELY, Luck, luck_of
from seasons.rules import DAY, HOUR, Rules
from submissions.starters.bots.forecaster import Forecaster
from tests.support.players import Seated
from zorlek.sdk import Order, State, Tick

DAYS, EVERY = 90, 4 * HOUR
STRIKES = (-1.9, -1.6, -1.3, -1.0, 0.0)  # in deviations of the walk's end
FREE = Rules.parse({"taker_fee": 0, "spread_buffer": 0})


def fair_tape(seed: int, rolling: bool) -> TapeSource:
    """Three events a day that last a day, or ten that outlast the tape."""
    rng, rows, markets = random.Random(seed), list[dict[str, Any]](), {}
    opens = [day * DAY for day in range(DAYS) for _ in range(3)] if rolling else [0] * 10
    steps = (DAY if rolling else (DAYS + 10) * DAY) // EVERY
    for number, start in enumerate(opens):
        ladder = {f"e{number}-{strike}": strike for strike in (STRIKES if rolling else [0.0])}
        info = MarketInfo(event=f"e{number}", series="ladder" if rolling else None)
        markets |= dict.fromkeys(ladder, info)
        level = 0.0
        for step in range(min(steps, (DAYS * DAY - start) // EVERY) + 1):
            for name, strike in ladder.items():
                row = {"ts": start + step * EVERY, "market_id": name}
                rows.append(row | _fair_row(level - strike, 1 - step / steps))
            level += rng.gauss(0, math.sqrt(1 / steps))
    return tape_of(sorted(rows, key=lambda row: row["ts"]), markets=markets)


def _fair_row(lead: float, variance_left: float) -> dict[str, float]:
    if not variance_left:
        return {"payout": lead > 0}
    chance = min(0.9997, max(0.0003, round(NormalDist().cdf(lead / math.sqrt(variance_left)), 4)))
    return {"bid": round(chance - 0.0001, 4), "ask": round(chance + 0.0001, 4)}


class Gambler:
    tick_interval = EVERY

    def on_tick(self, state: State) -> list[Order]:
        ticks = (tick for tick in state.ticks.values() if tick.payout is None)
        return [order for tick in ticks for order in self.bet(state, tick)]

    def bet(self, state: State, tick: Tick) -> Iterator[Order]:
        raise NotImplementedError


class CoinFlipper(Gambler):
    def bet(self, state: State, tick: Tick) -> Iterator[Order]:
        if not any(state.position(tick.market_id)):
            yield Order.buy(tick.market_id, 20, outcome=state.rng.choice(["yes", "no"]))


class SmallProfits(Gambler):
    """Takes two cents a share, and otherwise holds on until it has lost forty."""

    def __init__(self) -> None:
        self.paid: dict[str, float] = {}

    def bet(self, state: State, tick: Tick) -> Iterator[Order]:
        if tick.market_id not in self.paid:
            self.paid[tick.market_id] = tick.ask
            yield Order.buy(tick.market_id, 20)
        elif not -0.40 < tick.bid - self.paid[tick.market_id] < 0.02:
            yield Order.sell(tick.market_id, 20)


class Favourites(Gambler):
    """Buys every strike of an event that is all but sure."""

    def bet(self, state: State, tick: Tick) -> Iterator[Order]:
        if abs(tick.mid - 0.5) > 0.33 and not any(state.position(tick.market_id)):
            yield Order.buy(tick.market_id, 20, outcome="yes" if tick.mid > 0.5 else "no")


class Doubler(Gambler):
    """Doubles its holding each time that it is behind, and sells as soon as it is ahead."""

    def bet(self, state: State, tick: Tick) -> Iterator[Order]:
        held = state.position(tick.market_id)
        if held.yes * tick.bid > held.cost:
            yield Order.sell(tick.market_id, held.yes)
        elif held.cost >= 0 and held.yes < 200:
            yield Order.buy(tick.market_id, held.yes or 5)


def lucks(tape: TapeSource, bot: Callable[[], Any], rules: Rules, seed: int) -> list[Luck]:
    """The figure at the end of each day."""
    run = Run(tape, rules, seed, Seated(bot))
    return [luck for _ in run.play() if (luck := luck_of(run.summary()))]


def without_edge(seeds: int) -> None:
    bots = {
        "Flips a coin": CoinFlipper,
        "Small profits, with a distant stop": SmallProfits,
        "Favourites, on many strikes of one event": Favourites,
        "Doubles when behind": Doubler,
    }
    print("| No edge | Tape | Events | At the end | On any day | Highest t |")
    print("|---|---|--:|--:|--:|--:|")
    for rolling in (False, True):
        played: dict[str, list[list[Luck]]] = {name: [] for name in bots}
        for seed in range(seeds):
            tape = fair_tape(seed, rolling)
            for name, bot in bots.items():
                played[name].append(lucks(tape, bot, FREE, seed))
        for name, runs in played.items():
            at_end = fmean(days[-1].verdict == UNLIKELY for days in runs)
            # A bot that stops as soon as t looks good keeps the best of its days.
            ever = fmean(any(luck.verdict == UNLIKELY for luck in days) for days in runs)
            print(
                f"| {name} | {'Rolling' if rolling else 'Fixed'} "
                f"| {median(days[-1].events for days in runs):.0f} | {at_end:.0%} | {ever:.0%} "
                f"| {max(luck.t for days in runs for luck in days):.1f} |"
            )


def forecaster(seeds: int) -> None:
    for edge in (True, False):
        tapes = (simulate_rolling(DAYS, seed, edge=edge) for seed in range(seeds))
        found = [lucks(tape, Forecaster, Rules(), 0)[-1] for tape in tapes]
        passed = sum(luck.verdict == UNLIKELY for luck in found)
        print(
            f"The forecaster, with a {'useful' if edge else 'useless'} forecast: {passed} of "
            f"{seeds}, with a median t of {median(luck.t for luck in found):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="fair tapes of each kind")
    parser.add_argument("--forecasts", type=int, default=10, help="tapes for the forecaster")
    arguments = parser.parse_args()
    without_edge(arguments.seeds)
    forecaster(arguments.forecasts)


if __name__ == "__main__":
    main()

"""How often the `forecaster` starter wins a season against 40 bots with no skill.

It plays 90 days of rolling markets, and ten markets with as good a forecast that pay at the close.
Every bot goes through the real engine, in this process, under the rulebook.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import numpy as np

from arena.tape.block import SIMULATED, MarketInfo, TapeSource
from arena.tape.cleaner import Cleaner
from arena.tape.memory import MemoryTape
from arena.tape.signals import Signal, signals_of
from arena.tape.simulated_event import STEP, SimulatedEvent
from arena.tape.simulated_series import SIGNAL, simulate_rolling
from arena.tape.simulator import START
from arena.tape.slices import join
from benchmarks.bots import unskilled
from benchmarks.tricks import run
from ratings.scoring.composite import score
from seasons.rules import DAY, HOUR, Rules, micros
from submissions.starters import STARTERS

DAYS, FIXED_MARKETS = 90, 10
WAYS = (
    *(unskilled.Tosser, unskilled.Favourites, unskilled.LongShots),
    *(unskilled.Chaser, unskilled.Quitter),
)
BETS, AT_RISK = (1, 2, 4, 8), (0.03, 0.15)  # open at once, and the share of equity in all of them


def rolling(seed: int) -> TapeSource:
    tape = simulate_rolling(DAYS, seed)
    return MemoryTape(join(list(tape.blocks())), tape.markets, tape.origin, STEP, tape.signals)


def fixed(seed: int) -> TapeSource:
    """The likeliest range of each of ten events that last the whole season."""
    end, parts, signals = START + DAYS * DAY - STEP, [], []
    for number in range(FIXED_MARKETS):
        event = SimulatedEvent(np.random.default_rng([seed, number]), START, end, HOUR, edge=True)
        rows = event.rows()
        parts.append(rows[rows["market"] == 1])
        parts[-1]["market"] = number
        signals += [Signal(ts, SIGNAL, each[1], f"m{number}") for ts, each in event.forecasts()]
    block = Cleaner(FIXED_MARKETS).block(np.concatenate(parts), START, end)
    markets = {f"m{number}": MarketInfo(end_ts=end) for number in range(FIXED_MARKETS)}
    return MemoryTape(block, markets, SIMULATED, STEP, signals_of(signals))


def forecaster(**settings: float) -> Callable[[], Any]:
    names: dict[str, Any] = {}
    exec(STARTERS["forecaster"].files(**settings)["bot.py"], names)
    return names["Forecaster"]


def points(tape: TapeSource, bot: Callable[[], Any]) -> float:
    rules = Rules()
    summary = run(tape, rules, bot=bot).summaries["bot"]
    return score(micros(rules.starting_cash), summary.closes).total


def season(tape: TapeSource, skilled: Callable[[], Any], seed: int) -> tuple[float, float]:
    """The forecaster's score, and the best of the rest, whether or not that one has its days."""
    field = (
        partial(way, 100 * seed + number, bets, at_risk / bets)
        for number, (way, bets, at_risk) in enumerate(product(WAYS, BETS, AT_RISK))
    )
    return points(tape, skilled), max(points(tape, bot) for bot in field)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tapes", type=int, default=20)
    seeds = range(1, parser.parse_args().tapes + 1)
    # With only ten bets to make, the forecaster stakes ten times as much on each.
    kinds = {"Rolling": (rolling, forecaster()), "Fixed": (fixed, forecaster(kelly=0.5, most=0.1))}
    for name, (make, skilled) in kinds.items():
        seasons = []
        for seed in seeds:
            seasons.append(season(make(seed), skilled, seed))
            print(name, seed, *(f"{each:.1f}" for each in seasons[-1]), file=sys.stderr)
        won = sum(own > rival for own, rival in seasons)
        own, rival = (median(each) for each in zip(*seasons, strict=True))
        print(
            f"{name}: won {won} of {len(seasons)}. Median score {own:.1f}, best rival {rival:.1f}.",
            flush=True,
        )


if __name__ == "__main__":
    main()

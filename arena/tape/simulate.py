"""A seeded tape of made-up markets, generated as it is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from arena.tape import questions
from arena.tape.block import MAX_DAYS, Block, MarketInfo
from arena.tape.cleaning import Cleaner
from arena.tape.cutting import cut
from arena.tape.origin import SIMULATED, Origin
from arena.tape.simulated_market import SimulatedMarket
from seasons.rules import DAY
from zorlek.errors import InputError

START = 1_767_225_600  # 2026-01-01
PACE = 30.0
OUTAGES_A_DAY = 0.15


@dataclass(frozen=True)
class SimulatedTape:
    first_ts: int
    last_ts: int
    markets: Mapping[str, MarketInfo]
    seed: int
    pace: float
    origin: Origin = SIMULATED

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        return cut(self._days(), since)

    def _days(self) -> Iterator[Block]:
        feed, *generators = np.random.default_rng([self.seed, 1]).spawn(len(self.markets) + 1)
        days = (self.last_ts + 1 - self.first_ts) / DAY
        markets = [
            SimulatedMarket(rng, days, self.pace, info.end_ts)
            for rng, info in zip(generators, self.markets.values(), strict=True)
        ]
        cleaner = Cleaner(len(markets))
        for start in range(self.first_ts, self.last_ts + 1, DAY):
            first, end = start == self.first_ts, min(start + DAY - 1, self.last_ts)
            begins = int(feed.integers(600, DAY - 600))
            down = first or feed.random() < OUTAGES_A_DAY
            outage = range(begins, begins + down * int(feed.integers(70, 300)))
            parts = []
            for number in np.flatnonzero(~cleaner.resolved):
                parts.append(markets[number].day(start, outage, first))
                parts[-1]["market"] = number
            rows = np.concatenate(parts)
            yield cleaner.block(rows[rows["ts"] <= end], start, end)


def simulate(
    days: float, markets: int = 4, seed: int = 0, *, start: int = START, pace: float = PACE
) -> SimulatedTape:
    """`pace` is the usual number of seconds between one market's rows.

    One market in four resolves in the tape's second half, and a lone market in its last second.
    """
    if not 1 / DAY <= days <= MAX_DAYS:
        raise InputError(f"A simulated tape lasts from a second to {MAX_DAYS:,} days.")
    if not 1 <= markets <= questions.COUNT:
        raise InputError(f"A simulated tape has from 1 to {questions.COUNT} markets.")
    if seed < 0 or not pace > 0:
        raise InputError("The seed must not be negative, and the pace must be above 0.")
    rng = np.random.default_rng([seed, 0])
    seconds = round(days * DAY)
    last_ts = start + seconds - 1
    infos = {}
    for number in range(markets):
        if markets == 1:
            end_ts = last_ts
        elif number % 4 == 1:
            end_ts = start + int(seconds * rng.uniform(0.6, 0.9))
        else:
            end_ts = last_ts + 1 + int(rng.integers(10, 200)) * DAY
        name, question = questions.question(number)
        infos[name] = MarketInfo(question, ("Yes", "No"), end_ts)
    return SimulatedTape(start, last_ts, dict(sorted(infos.items())), seed, pace)

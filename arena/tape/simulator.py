"""A seeded tape of made-up markets and questions, generated as it is read."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from arena.tape.block import MAX_DAYS, SECRET_SEED, SIMULATED, Block, MarketInfo, Origin, TapeSource
from arena.tape.cleaner import Cleaner
from arena.tape.disguise import SOURCE as DISGUISED
from arena.tape.signals import NO_SIGNALS, Signals
from arena.tape.simulated_market import SimulatedMarket
from arena.tape.slices import cut
from seasons.rules import DAY
from zorlek.lib.errors import InputError

START = 1_767_225_600  # 2026-01-01
PACE = 30.0
OUTAGES_A_DAY = 0.15
SECRET = Origin(simulated=True, source=SECRET_SEED)

TOPICS = (
    ("mayor", "Will the mayor of {} be re-elected?"),
    ("rates", "Will the Bank of {} cut rates at its next meeting?"),
    ("cup", "Will {} United win the cup?"),
    ("launch", "Will the first rocket from {} Spaceport reach orbit?"),
    ("bridge", "Will the {} harbour bridge open on schedule?"),
    ("heat", "Will {} break its heat record this year?"),
    ("merger", "Will regulators approve the {} Rail merger?"),
    ("referendum", "Will {} vote for a four-day week?"),
    ("inflation", "Will inflation in {} end the year under 3%?"),
    ("strike", "Will the {} dock strike end in a deal?"),
    ("film", "Will a debut film win the {} Film Festival?"),
    ("budget", "Will the {} assembly pass its budget at the first vote?"),
    ("marathon", "Will the {} Marathon be won in under 2:05?"),
)
PLACES = (
    "Valdora",
    "Kestmark",
    "Orlwick",
    "Tessaly",
    "Brenmoor",
    "Quillon",
    "Marovia",
    "Ashvenna",
)
MAX_QUESTIONS = len(TOPICS) * len(PLACES)  # the two lengths share no factor, so no pair repeats


@dataclass(frozen=True)
class SimulatedTape:
    first_ts: int
    last_ts: int
    markets: Mapping[str, MarketInfo]
    seed: int
    pace: float
    origin: Origin = SIMULATED
    step: int = 1
    signals: Signals = NO_SIGNALS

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
    if not 1 <= markets <= MAX_QUESTIONS:
        raise InputError(f"A simulated tape has from 1 to {MAX_QUESTIONS} markets.")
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
        name, text = question(number)
        infos[name] = MarketInfo(text, ("Yes", "No"), end_ts)
    return SimulatedTape(start, last_ts, dict(sorted(infos.items())), seed, pace)


def secret_seed() -> int:
    """For a hidden season: a bot could find a small seed from the first few ticks."""
    return secrets.randbits(128)


def has_guessable_seed(tape: TapeSource) -> bool:
    """A CSV says nothing of its origin, so the simulator's markets are known by their ids too."""
    origin, prefixes = tape.origin, tuple(f"sim-{place.lower()}-" for place in PLACES)
    simulated = any(name.startswith(prefixes) for name in tape.markets) or (
        origin.simulated and DISGUISED in origin.source
    )
    return simulated and SECRET_SEED not in origin.source


def question(number: int) -> tuple[str, str]:
    """A market's id and its question."""
    topic, text = TOPICS[number % len(TOPICS)]
    place = PLACES[number % len(PLACES)]
    return f"sim-{place.lower()}-{topic}", f"{text.format(place)} (simulated)"

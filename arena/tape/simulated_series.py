"""A seeded rolling tape: made-up series of daily temperature markets, with a forecast of each."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.tape.block import SIMULATED, Block, MarketInfo, Origin, TapeSource, signals_within
from arena.tape.cleaner import Cleaner
from arena.tape.memory import MemoryTape
from arena.tape.raw import Raw, empty_rows
from arena.tape.signals import Signal, Signals, signals_of
from arena.tape.simulated_event import BOUNDS, STEP, SimulatedEvent
from arena.tape.simulator import PLACES, START
from arena.tape.slices import cut, join
from seasons.rules import DAY, HOUR
from zorlek.lib.errors import InputError

DEFAULT_DAYS = 35
MAX_DAYS = 1_000  # its markets must fit in a tape
PACE = 900.0
LIFE = 26 * HOUR
FEE_RATE = 0.05
SIGNAL = "forecast"
SERIES = [(place, kind) for kind in ("low", "high") for place in PLACES[:6]]
RANGES = len(BOUNDS) + 1


class DailyEvent(NamedTuple):
    """A series' event for one day."""

    series: int
    ends: int

    @property
    def opens(self) -> int:
        return self.ends - LIFE

    def markets(self) -> dict[str, MarketInfo]:
        place, kind = SERIES[self.series]
        day = datetime.fromtimestamp(self.ends - 1, UTC)
        series = f"sim-{place.lower()}-{kind}"
        event, usual = f"{series}-{day:%Y-%m-%d}", 6 + 2 * self.series
        starts = [math.ceil(usual + bound) for bound in BOUNDS]
        labels = [
            f"{starts[0] - 1}°C or less",
            *(f"{low} to {high - 1}°C" for low, high in pairwise(starts)),
            f"{starts[-1]}°C or more",
        ]
        question = f"Will the {kind} in {place} on {day.day} {day:%B} be {{}}? (simulated)"
        facts = (("Yes", "No"), self.ends, event, True, 0.001, series, FEE_RATE)
        return {
            f"{event}-{number}": MarketInfo(question.format(label), *facts)
            for number, label in enumerate(labels, 1)
        }


@dataclass(frozen=True)
class SimulatedSeries:
    """Generated as it is read."""

    first_ts: int
    last_ts: int
    seed: int
    pace: float
    edge: bool
    origin: Origin = SIMULATED
    step: int = STEP

    @cached_property
    def listings(self) -> list[DailyEvent]:
        """In the order in which they open. The series take turns, evenly through the day."""
        gap = DAY // len(SERIES)
        ends = range(self.first_ts + gap, self.last_ts + LIFE + 1, gap)
        return [DailyEvent(number % len(SERIES), ts) for number, ts in enumerate(ends)]

    @cached_property
    def markets(self) -> Mapping[str, MarketInfo]:
        return {name: info for each in self.listings for name, info in each.markets().items()}

    @cached_property
    def signals(self) -> Signals:
        ids = [list(each.markets()) for each in self.listings]
        rows = (
            Signal(ts, SIGNAL, chance, market_id)
            for number in range(len(self.listings))
            for ts, chances in self._event(number).forecasts()
            for market_id, chance in zip(ids[number], chances, strict=True)
        )
        return signals_within(self, signals_of(rows))

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        return cut(self._days(), since)

    def _days(self) -> Iterator[Block]:
        cleaner, waiting, opened = Cleaner(len(self.markets)), empty_rows(0), 0
        for start in range(self.first_ts, self.last_ts + 1, DAY):
            end, parts = min(start + DAY - 1, self.last_ts), [waiting]
            while opened < len(self.listings) and self.listings[opened].opens <= end:
                parts.append(self._rows(opened))
                opened += 1
            rows = np.concatenate(parts)
            waiting = rows[rows["ts"] > end]
            yield cleaner.block(rows[rows["ts"] <= end], start, end)

    def _rows(self, number: int) -> Raw:
        rows = self._event(number).rows()
        rows["market"] += number * RANGES
        # An event that is under way when the tape starts opens it with its standing quotes.
        rows["ts"] = np.maximum(rows["ts"], self.first_ts)
        return rows

    def _event(self, number: int) -> SimulatedEvent:
        listing, rng = self.listings[number], np.random.default_rng([self.seed, 2, number])
        return SimulatedEvent(rng, listing.opens, listing.ends, self.pace, self.edge)


def simulate_rolling(
    days: float, seed: int = 0, *, start: int = START, pace: float = PACE, edge: bool = True
) -> SimulatedSeries:
    """`pace` is the usual number of seconds between one event's quotes.

    Without `edge` every price is fair and the forecast adds nothing, so any profit is luck.
    """
    if not 1 / DAY <= days <= MAX_DAYS:
        raise InputError(f"A simulated rolling tape lasts from a second to {MAX_DAYS:,} days.")
    if seed < 0 or not pace > 0:
        raise InputError("The seed must not be negative, and the pace must be above 0.")
    return SimulatedSeries(start, start + round(days * DAY) - 1, seed, pace, edge)


@cache
def default_tape() -> TapeSource:
    """The tape called `simulated`. A backtest reads it several times, so it is held in memory."""
    tape = simulate_rolling(DEFAULT_DAYS)
    return MemoryTape(join(list(tape.blocks())), tape.markets, tape.origin, tape.step, tape.signals)

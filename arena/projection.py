"""Estimates how long a bot's whole run will take, from a short one with as many markets."""

import math
import time
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from arena.engine.run import Run
from arena.sandbox.player import SandboxedBot
from arena.tape.block import round_up
from arena.tape.simulator import MAX_QUESTIONS, simulate
from seasons.rules import DAY, HOUR, Rules
from submissions.checks.package import Package
from zorlek.lib import figures
from zorlek.lib.text import rough_duration
from zorlek.sdk.history import DEPTH

TIMED_S = 2
MAX_TIMED_INTERVAL = HOUR  # timing a longer one would only make the test tape longer
MARGIN = 1.25  # on the interval that is advised, since this is an estimate
_ROUND_INTERVALS = (2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, HOUR, 6 * HOUR, DAY)


class TapeSize(NamedTuple):
    seconds: int
    open_markets: int  # at one time
    step: int = 1  # seconds between its rows, which is the least between two calls


@dataclass(frozen=True)
class Projection:
    size: TapeSize
    interval: int
    bot_seconds: float  # as `max_run_minutes` counts them
    engine_seconds: float
    limit: float  # in seconds

    @property
    def seconds(self) -> float:
        """On a worker that has a core to itself."""
        called = min(1, self.limit / self.bot_seconds) if self.bot_seconds else 1
        return (self.bot_seconds + self.engine_seconds) * called

    @property
    def warning(self) -> str | None:
        if self.bot_seconds <= self.limit:
            return None
        needed = self.interval * self.bot_seconds / self.limit * MARGIN
        fits = next((each for each in _ROUND_INTERVALS if each >= needed), math.ceil(needed))
        days = self.size.seconds / DAY
        reached = days * self.limit / self.bot_seconds
        return (
            f"On the season's tape of {figures.days(days)} the bot would use about "
            f"{rough_duration(self.bot_seconds)}, and a run may use {rough_duration(self.limit)}. "
            f"It would not be called after about {figures.days(reached)} of it. "
            f"Set tick_interval = {fits} or more, or do less in each call."
        )


def project(package: Package, lock: str, rules: Rules, size: TapeSize) -> Projection | None:
    """None if the bot did not run. A call is taken to cost in proportion to the open markets."""
    markets = max(1, min(size.open_markets, MAX_QUESTIONS))
    cost = _time_calls(package, lock, rules, markets, size, 1)
    if cost is None:
        return None
    interval, bot, engine = cost
    calls = math.ceil(size.seconds / interval) * max(1, size.open_markets / markets)
    return Projection(size, interval, bot * calls, engine * calls, rules.max_run_seconds)


def _time_calls(
    package: Package, lock: str, rules: Rules, markets: int, size: TapeSize, interval: int
) -> tuple[int, float, float] | None:
    """The interval, and the bot's and the engine's seconds for a call.

    Only the latest calls count, since a bot that reads its history slows down as that fills.
    """
    pace = min(interval, MAX_TIMED_INTERVAL)
    max_calls = min(DEPTH, max(2, size.seconds // interval))
    # Twice as long as is played, so that no market resolves meanwhile.
    tape = simulate(2 * DEPTH * pace / DAY, markets, pace=pace)
    with SandboxedBot(package, lock, rules) as bot:
        run = Run(tape, rules, 0, bot, max_lost=Fraction(1))
        run.advance(run.ts)  # builds the bot, which sets its interval
        wanted = max(run.driver.interval, 1)
        if wanted == interval:
            samples = _play(run, bot, max_calls)
    if wanted != interval:  # a bot that gives another at each build is not timed
        return _time_calls(package, lock, rules, markets, size, wanted) if interval == 1 else None
    first, last = samples[max(0, len(samples) - 3)], samples[-1]
    if not (calls := last.calls - first.calls):
        return None
    step = round_up(interval, size.step)
    # The median leaves out the steps in which more of this tape was simulated.
    engine = median((b.engine - a.engine) / max(1, b.calls - a.calls) for a, b in pairwise(samples))
    return step, (last.bot - first.bot) / calls, engine


class _Sample(NamedTuple):
    calls: int
    bot: float
    engine: float


def _play(run: Run, bot: SandboxedBot, max_calls: int) -> list[_Sample]:
    """In steps that grow by a quarter, until the bot has had `TIMED_S` or `max_calls`."""

    def sample() -> _Sample:
        return _Sample(run.driver.calls, bot.spent_now().charged, time.thread_time())

    run.advance(run.first_ts)  # a first call is not typical
    samples = [sample()]
    while run.status == "running" and samples[-1].calls < max_calls:
        run.advance(run.ts + (1 + samples[-1].calls // 4) * run.driver.interval)
        run.take()
        samples.append(sample())
        if samples[-1].bot - samples[0].bot > TIMED_S:
            break
    return samples

"""A stress test: the same bot under harder conditions, and what its profit depends on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from arena.tape.block import GRID, Block, Described, TapeSource, event_of, round_up
from seasons.rules import ONE, Rules
from zorlek.research.backtests.conditions import MAX_SEED, Conditions, Setup
from zorlek.research.backtests.figures import Figures
from zorlek.research.backtests.runs import pnl_by_event
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.experiments.workers import Job, Workers

WIDER = ONE // 200  # on each side, so a cent in all
DELAYS = (3, 10)
SURVIVES = 0.5  # the share of the plain run's profit


@dataclass(frozen=True)
class Scenario:
    name: str
    cause: str  # completes "The profit depends on"
    job: Job


@dataclass(frozen=True)
class StressResult:
    bot: str
    entry: str
    warnings: list[str]
    runs: dict[str, Figures]  # by scenario
    depends_on: list[str]
    verdict: str
    setup: Setup

    @property
    def main_run(self) -> Figures:
        return self.runs["plain"]

    @property
    def status(self) -> str:
        return "ok" if self.main_run.ok else "disqualified"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "bot": self.bot,
            "entry": self.entry,
            "params": self.main_run.params,
            "warnings": self.warnings,
            "runs": [{"condition": name} | run.to_json() for name, run in self.runs.items()],
            "depends_on": self.depends_on,
            "verdict": self.verdict,
            **self.setup.to_json(),
        }


def run_stress(entrant: Entrant, conditions: Conditions, jobs: int | None) -> StressResult:
    plain = Job(dict(entrant.package.params))
    tested = [Scenario("plain", "", plain), *_harder_scenarios(plain, conditions)]
    with Workers(entrant, conditions, jobs) as workers:
        runs = [run.figures for run in workers.all([each.job for each in tested])]
        if runs[0].ok:
            more = list(_scenarios_from_result(plain, conditions.tape, runs[0]))
            tested += more
            runs += [run.figures for run in workers.all([each.job for each in more])]
    return StressResult(
        entrant.name,
        entrant.entry,
        runs[0].warnings + hindsight_warnings(entrant, conditions.tape),
        {each.name: run for each, run in zip(tested, runs, strict=True)},
        *_verdict(tested, runs, conditions.setup.cash),
        conditions.setup,
    )


def _harder_scenarios(plain: Job, conditions: Conditions) -> Iterator[Scenario]:
    rules = conditions.rules
    for more in (1, 2):
        seed = (conditions.seed + more) % (MAX_SEED + 1)
        yield Scenario(f"seed {seed}", "its seed", replace(plain, seed=seed))
    fees = {name: _doubled(rules, name) for name in ("taker_fee", "maker_fee")}
    yield Scenario("double fees", "low fees", replace(plain, rules=fees, edit=_double_fee_rates))
    wider = replace(plain, edit=partial(_Edited, change=_widened))
    yield Scenario("spread a cent wider", "a narrow spread", wider)
    depth = {"unknown_depth": -(-rules.unknown_depth // 2)}
    thinner = replace(plain, rules=depth, edit=partial(_Edited, change=_halved))
    yield Scenario("half the depth", "the book's depth", thinner)
    for delay in _longer_delays(rules, conditions.tape.step):
        late = replace(plain, rules={"order_delay_s": delay})
        yield Scenario(f"orders {delay:,} s late", "its speed", late)


def _longer_delays(rules: Rules, step: int) -> list[int]:
    """A delay is rounded up to the tape's step, so a coarse tape needs a step more."""
    usual = round_up(rules.order_delay_s, step)
    longer = [delay for delay in DELAYS if delay > usual] or [usual + 1]
    return [delay for delay in longer if delay <= Rules.settings()["order_delay_s"].high]


def _scenarios_from_result(plain: Job, tape: TapeSource, run: Figures) -> Iterator[Scenario]:
    """The scenarios that need the plain run's call interval or its PnL."""
    assert run.tick_interval, "the plain run ended well"
    interval, step, cause = run.tick_interval, tape.step, "when it is called"
    for shift in sorted({interval * thirds // 3 // step * step for thirds in (1, 2)} - {0}):
        if tape.first_ts + shift < tape.last_ts:
            later = replace(plain, start=tape.first_ts + shift)
            yield Scenario(f"calls {shift:,} s later", cause, later)
    others = {-(-interval * tenths // (10 * step)) * step for tenths in (7, 14)}
    for every in sorted(others - {interval}):
        yield Scenario(f"called every {every:,} s", cause, replace(plain, tick_interval=every))
    events = pnl_by_event([run], tape)
    if events and events[best := max(events, key=events.__getitem__)] > 0:
        without = replace(plain, edit=partial(_without_event, best))
        yield Scenario(f"without {best}", f"one event ({best})", without)


def _verdict(tested: list[Scenario], runs: list[Figures], cash: float) -> tuple[list[str], str]:
    """What the profit depends on, and a sentence that says so."""
    if not runs[0].ok:
        return [], "The plain run failed, so there is nothing to test."
    profit, *others = (run.equity - cash if run.ok else 0 for run in runs)
    if profit <= 0:
        return [], "It makes no profit even in the plain run."
    weak = [each for each, pnl in zip(tested[1:], others, strict=True) if pnl < SURVIVES * profit]
    causes = list(dict.fromkeys(each.cause for each in weak))
    if causes:
        listed = " and ".join(filter(None, [", ".join(causes[:-1]), causes[-1]]))
        verdict = f"The profit depends on {listed}: without that, under half of it is left."
    else:
        verdict = f"The profit survives: at least {min(others) / profit:.0%} of it is always left."
    return causes, verdict


def _doubled(rules: Rules, name: str) -> object:
    return min(2 * getattr(rules, name), Rules.settings()[name].high)


def _double_fee_rates(tape: TapeSource) -> TapeSource:
    own = {name: info for name, info in tape.markets.items() if info.fee_rate}
    return Described(tape, {n: i._replace(fee_rate=2 * (i.fee_rate or 0)) for n, i in own.items()})


class _Edited(Described):
    def __init__(self, source: TapeSource, change: Callable[[Block], Block]) -> None:
        super().__init__(source, {})
        self.blocks = lambda since=None: map(change, source.blocks(since))


def _widened(block: Block) -> Block:
    """The marks stay. A resting order now needs the price to go further before it is crossed."""
    bid = np.where(block.bid > 0, np.maximum(block.bid - WIDER, GRID), block.bid)
    ask = np.where(block.ask < ONE, np.minimum(block.ask + WIDER, ONE - GRID), block.ask)
    return replace(block, bid=bid, ask=ask)


def _halved(block: Block) -> Block:
    return replace(
        block, size=block.size / 2, bid_size=block.bid_size / 2, ask_size=block.ask_size / 2
    )


def _without_event(event: str, tape: TapeSource) -> TapeSource:
    """Its markets stay, with nothing to trade, since the bot may look them up by name."""
    closed = np.array([event_of(name, tape.markets) == event for name in tape.markets])

    def emptied(block: Block) -> Block:
        rows = closed[block.market]
        size, bids, asks = (
            np.where(rows, 0.0, each) for each in (block.size, block.bid_size, block.ask_size)
        )
        return replace(block, size=size, bid_size=bids, ask_size=asks)

    return _Edited(tape, emptied)

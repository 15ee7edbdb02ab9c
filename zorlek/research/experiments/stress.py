"""A stress test: the same bot under harder conditions, and what its profit depends on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from arena.tape.block import GRID, Block, Described, TapeSource, event_of, round_up
from seasons.rules import ONE, Rules
from zorlek.research.backtests.conditions import MAX_SEED, Conditions
from zorlek.research.backtests.runs import Document, pnl_by_event
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.experiments.workers import Job, Workers

WIDER = ONE // 200  # on each side, so a cent in all
DELAYS = (3, 10)
SURVIVES = 0.5  # the share of the plain run's profit


@dataclass(frozen=True)
class Condition:
    name: str
    cause: str  # completes "The profit depends on"
    job: Job


def run_stress(entrant: Entrant, conditions: Conditions, jobs: int | None) -> Document:
    plain = Job(dict(entrant.package.params))
    tested = [Condition("plain", "", plain), *_harder(plain, conditions)]
    with Workers(entrant, conditions, jobs) as workers:
        runs = workers.all([each.job for each in tested])
        if runs[0]["status"] == "ok":
            more = list(_from_result(plain, conditions.tape, runs[0]))
            tested += more
            runs += workers.all([each.job for each in more])
    cash = float(conditions.rules.starting_cash)
    return {
        "status": "ok" if runs[0]["status"] == "ok" else "disqualified",
        "bot": entrant.name,
        "entry": entrant.entry,
        "params": runs[0]["params"],
        "warnings": runs[0]["warnings"] + hindsight_warnings(entrant, conditions.tape),
        "runs": [{"condition": each.name} | run for each, run in zip(tested, runs, strict=True)],
        **_verdict(tested, runs, cash),
        **conditions.document,
    }


def _harder(plain: Job, conditions: Conditions) -> Iterator[Condition]:
    rules = conditions.rules
    for more in (1, 2):
        seed = (conditions.seed + more) % (MAX_SEED + 1)
        yield Condition(f"seed {seed}", "its seed", replace(plain, seed=seed))
    fees = {name: _doubled(rules, name) for name in ("taker_fee", "maker_fee")}
    yield Condition("double fees", "low fees", replace(plain, rules=fees, edit=_double_fee_rates))
    wider = replace(plain, edit=partial(_Edited, change=_widened))
    yield Condition("spread a cent wider", "a narrow spread", wider)
    depth = {"unknown_depth": -(-rules.unknown_depth // 2)}
    thinner = replace(plain, rules=depth, edit=partial(_Edited, change=_halved))
    yield Condition("half the depth", "the book's depth", thinner)
    for delay in _longer_delays(rules, conditions.tape.step):
        late = replace(plain, rules={"order_delay_s": delay})
        yield Condition(f"orders {delay:,} s late", "its speed", late)


def _longer_delays(rules: Rules, step: int) -> list[int]:
    """A delay is rounded up to the tape's step, so a coarse tape needs a step more."""
    usual = round_up(rules.order_delay_s, step)
    longer = [delay for delay in DELAYS if delay > usual] or [usual + 1]
    return [delay for delay in longer if delay <= Rules.settings()["order_delay_s"].high]


def _from_result(plain: Job, tape: TapeSource, run: Document) -> Iterator[Condition]:
    """The conditions that need the plain run's call interval or its PnL."""
    interval, step, cause = run["tick_interval"], tape.step, "when it is called"
    for shift in sorted({interval * thirds // 3 // step * step for thirds in (1, 2)} - {0}):
        if tape.first_ts + shift < tape.last_ts:
            later = replace(plain, start=tape.first_ts + shift)
            yield Condition(f"calls {shift:,} s later", cause, later)
    others = {-(-interval * tenths // (10 * step)) * step for tenths in (7, 14)}
    for every in sorted(others - {interval}):
        yield Condition(f"called every {every:,} s", cause, replace(plain, tick_interval=every))
    events = pnl_by_event([run], tape)
    if events and events[best := max(events, key=events.__getitem__)] > 0:
        without = replace(plain, edit=partial(_without, best))
        yield Condition(f"without {best}", f"one event ({best})", without)


def _verdict(tested: list[Condition], runs: list[Document], cash: float) -> dict[str, Any]:
    if runs[0]["status"] != "ok":
        return {"depends_on": [], "verdict": "The plain run failed, so there is nothing to test."}
    profit, *others = (run["equity"] - cash if run["status"] == "ok" else 0 for run in runs)
    if profit <= 0:
        return {"depends_on": [], "verdict": "It makes no profit even in the plain run."}
    weak = [each for each, pnl in zip(tested[1:], others, strict=True) if pnl < SURVIVES * profit]
    causes = list(dict.fromkeys(each.cause for each in weak))
    if causes:
        listed = " and ".join(filter(None, [", ".join(causes[:-1]), causes[-1]]))
        verdict = f"The profit depends on {listed}: without that, under half of it is left."
    else:
        verdict = f"The profit survives: at least {min(others) / profit:.0%} of it is always left."
    return {"depends_on": causes, "verdict": verdict}


def _doubled(rules: Rules, name: str) -> object:
    return min(2 * getattr(rules, name), Rules.settings()[name].high)


def _double_fee_rates(tape: TapeSource) -> TapeSource:
    own = {name: info for name, info in tape.markets.items() if info.fee_rate}
    return Described(tape, {n: i._replace(fee_rate=2 * (i.fee_rate or 0)) for n, i in own.items()})


class _Edited(Described):
    def __init__(self, source: TapeSource, change: Any) -> None:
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


def _without(event: str, tape: TapeSource) -> TapeSource:
    """Its markets stay, with nothing to trade, since the bot may look them up by name."""
    closed = np.array([event_of(name, tape.markets) == event for name in tape.markets])

    def emptied(block: Block) -> Block:
        rows = closed[block.market]
        size, bids, asks = (
            np.where(rows, 0.0, each) for each in (block.size, block.bid_size, block.ask_size)
        )
        return replace(block, size=size, bid_size=bids, ask_size=asks)

    return _Edited(tape, emptied)

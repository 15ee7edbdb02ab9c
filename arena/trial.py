"""Judges an upload: the package checks, then two runs in the sandbox that must agree.

Both use a simulated ten-minute tape of cases that often break bots, such as an outage or a missing
bid. Each case spans a whole minute, so that a bot called once a minute meets it too.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

from arena.engine.losses import MAX_LOST
from arena.engine.replay import Replay
from arena.engine.replay_player import VIOLATIONS, Divergence
from arena.engine.results import Summary
from arena.engine.run import Run
from arena.sandbox import runtimes
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from arena.tape.block import MarketInfo, TapeSource
from arena.tape.memory import tape_of
from seasons.rules import Rules
from submissions.checks.inspection import inspect
from submissions.checks.package import Package
from submissions.checks.problems import Rejected

SEED = 0
MOST_LOST = Fraction(1, 2)
# Rejections that point to a mistake in the bot, and not to the state of a simulated market.
_BOT_MISTAKES = ("invalid_order", "unknown_market")
_WHY_RUNS_DIFFER = (
    "Draw from state.rng, random or numpy.random, seed any other generator with state.seed, and "
    "read the time from state.ts. Threads and sets of plain objects may not repeat either."
)

Status = Literal["ok", "rejected", "disqualified"]

FIRST_TS = 1_767_225_300  # five minutes before a midnight
SECONDS = range(601)
OUTAGE = range(190, 265)
NO_BID = range(50, 130)
NO_ASK = range(400, 490)
WIDE = range(330, 370)
LATE_OPENING, RESOLUTION = 100, 500

MARKETS = {
    "trial-late": MarketInfo("Does this market open late?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-resolves": MarketInfo("Does this market resolve?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-steady": MarketInfo("Does this market stay liquid?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-thin": MarketInfo(),
}
_OPENING_CENTS = {"trial-late": 35, "trial-resolves": 70, "trial-steady": 50, "trial-thin": 15}


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lock: str = ""
    log: str = ""  # private to the builder
    unreliable: bool = False  # it lost a share of its calls that would disqualify a run

    @classmethod
    def of(cls, refusal: Rejected) -> "Verdict":
        status: Status = "rejected" if refusal.status == "rejected" else "disqualified"
        return cls(status, refusal.reason, refusal.problems, refusal.warnings)


def try_package(data: bytes, rules: Rules | None = None) -> Verdict:
    """Our own failures raise `PlatformError`, and are no verdict on the package."""
    try:
        package = inspect(data)
        self_test()
        lock = runtimes.resolve(package.pins)
    except Rejected as refusal:
        return Verdict.of(refusal)
    verdict = _run_twice(package, lock, rules or Rules())
    return replace(verdict, warnings=[*package.warnings, *verdict.warnings], lock=lock)


def _run_twice(package: Package, lock: str, rules: Rules) -> Verdict:
    tape = trial_tape()
    with SandboxedBot(package, lock, rules) as bot:
        run = Run(tape, rules, SEED, bot, max_lost=MOST_LOST)
        journal = b"".join(progress.journal for progress in run.play())
    summary = run.summary()
    if summary.reason:
        return Verdict(_status(summary.reason), summary.reason, [summary.sentence], log=bot.log)
    unreliable = summary.lost > summary.calls * MAX_LOST
    passed = Verdict("ok", warnings=_warnings(summary), log=bot.log, unreliable=unreliable)
    with SandboxedBot(package, lock, rules, replay=True) as again:
        lines = journal.splitlines(keepends=True)
        replay = Replay(tape, rules, SEED, lines, bot=again, max_lost=MOST_LOST)
        replay.check(tape.last_ts)
    if replay.divergence is None:
        return passed
    reason, sentence = _fault(replay.divergence)
    return replace(passed, status=_status(reason), reason=reason, problems=[sentence])


def _status(reason: str) -> Status:
    return "rejected" if reason == "runtime_failure" else "disqualified"


def _fault(divergence: Divergence) -> tuple[str, str]:
    if divergence.kind == "orders":
        return "non_determinism", f"{divergence.sentence} {_WHY_RUNS_DIFFER}"
    sentence = f"{divergence.sentence} That was in the second trial run, and not in the first."
    if divergence.kind in VIOLATIONS:
        return divergence.kind, sentence
    return "non_determinism" if divergence.kind == "exit" else "runtime_failure", sentence


def _warnings(summary: Summary) -> list[str]:
    warnings = []
    if summary.lost:
        limit = f"In a season, losing more than {float(MAX_LOST):.0%} disqualifies it."
        warnings += [f"The bot lost {summary.lost} of the trial's {summary.calls} calls. {limit}"]
        warnings += summary.losses
    return warnings + [
        f"{summary.rejections[code]} of its orders were rejected as {code}. "
        "state.rejections says why."
        for code in _BOT_MISTAKES
        if code in summary.rejections
    ]


def trial_tape() -> TapeSource:
    rows = [row for number, name in enumerate(MARKETS) for row in _rows(name, number)]
    return tape_of(rows, last_ts=FIRST_TS + SECONDS[-1], markets=MARKETS, simulated=True)


def _rows(name: str, seed: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(seed).random  # the one method whose stream Python keeps for good
    cents, thin = _OPENING_CENTS[name], name == "trial-thin"
    trade: dict[str, float] = {}
    for second in SECONDS[LATE_OPENING if name == "trial-late" else 0 :: 5 if thin else 2]:
        row = {"ts": FIRST_TS + second, "market_id": name}
        if name == "trial-resolves" and second >= RESOLUTION:
            yield row | {"payout": 1}
            return
        if second in OUTAGE:
            yield row | trade
            continue
        cents = min(80, max(5, cents + int(draw() * 3) - 1))
        quotes = {"bid": (cents - 1) / 100, "ask": (cents + 1) / 100}
        if not thin:
            quotes |= {"bid_size": 50 + int(draw() * 900), "ask_size": 50 + int(draw() * 900)}
        elif second in WIDE:
            quotes["ask"] = (cents + 15) / 100
        elif second in NO_BID or second in NO_ASK:
            del quotes["bid" if second in NO_BID else "ask"]
        if draw() < 0.2:
            trade = {"last": cents / 100, "size": 1 + int(draw() * 200)}
        yield row | quotes | trade

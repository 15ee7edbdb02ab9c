"""Judges an upload: the package checks, then two runs in the sandbox that must agree.

The second is saved and restored on the way, as a live bot is after a restart.

Both use a simulated ten-minute tape of cases that often break bots, such as an outage or a missing
bid. For a bot that is called less than once a second the tape is stretched, so that it gets as
many calls as any other and reaches its trading code.
"""

import re
import time
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from arena.engine.calls.losses import MAX_LOST
from arena.engine.journal import records
from arena.engine.replay.player import VIOLATIONS, Divergence
from arena.engine.replay.replay import Replay
from arena.engine.results import Summary
from arena.engine.run import Run
from arena.engine.trading.orders import OrderRequest
from arena.projection import TapeSize, project
from arena.sandbox import runtimes
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from arena.tape.trial import FIRST_TS, SECONDS, trial_tape
from seasons.rules import DAY, Rules
from submissions.checks.inspection import inspect
from submissions.checks.package import Package
from submissions.checks.problems import Rejected
from zorlek.lib.text import printable

SEED = 0
MAX_LOST_IN_TRIAL = Fraction(1, 2)
SLOWEST_PACE = DAY  # the most seconds that one second of the tape is stretched to
SLOW_BOT_SECONDS = 60
# Rejections that point to a mistake in the bot, and not to the state of a simulated market.
_BOT_MISTAKES = ("invalid_order", "unknown_market")
_WHY_RUNS_DIFFER = (
    "Draw from state.rng, random or numpy.random, seed any other generator with state.seed, and "
    "read the time from state.ts. Threads and sets of plain objects may not repeat either."
)
_NO_CHECKPOINT = "The bot does not survive a checkpoint."
_ORDERS_DIFFER = (
    "It gave other orders once restored, so some of its state is not in its own object, modules or "
    "files, or it walks a set whose order changed."
)
_WHY_IT_MATTERS = "If we restart late in a live season, it may be built afresh and lose its memory."

Status = Literal["ok", "rejected", "disqualified"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lock: str = ""
    log: str = ""  # private to the builder
    unreliable: bool = False  # it lost a share of its calls that would disqualify a run
    mostly_invalid: bool = False  # most of its orders were rejected as its own mistakes
    placed_orders: bool = False
    entry: str = ""  # the entry class and its place, if one was found
    pace: int = 1  # see `trial_tape`
    projected_seconds: float | None = None  # how long its run on the real tape will take

    @classmethod
    def of(cls, refusal: Rejected) -> "Verdict":
        status: Status = "rejected" if refusal.status == "rejected" else "disqualified"
        return cls(status, refusal.reason, refusal.problems, refusal.warnings, entry=refusal.entry)


def try_package(
    data: bytes,
    rules: Rules | None = None,
    entry_class: str | None = None,
    *,
    rolling: bool = True,
    size: TapeSize | None = None,
) -> Verdict:
    """Our own failures raise `PlatformError`, and are no verdict on the package.

    With the `size` of the tape that the bot will run on, the verdict says how long that will take.
    """
    try:
        package = inspect(data, entry_class)
    except Rejected as refusal:
        return Verdict.of(refusal)
    self_test()
    rules = rules or Rules()
    try:
        lock = runtimes.resolve(package.pins)
    except Rejected as refusal:
        verdict = Verdict.of(refusal)
    else:
        verdict = try_loaded(package, lock, rules, rolling)
        if size and verdict.status == "ok" and (projection := project(package, lock, rules, size)):
            warnings = [*verdict.warnings, *filter(None, [projection.warning])]
            verdict = replace(verdict, warnings=warnings, projected_seconds=projection.seconds)
    warnings = [*package.warnings, *verdict.warnings]
    return replace(verdict, warnings=warnings, entry=str(package.entry))


def try_loaded(package: Package, lock: str, rules: Rules, rolling: bool) -> Verdict:
    """The two runs alone, on the runtime that `lock` names. Markets leave only if `rolling`."""
    verdict = _run_twice(package, lock, rules, rolling)
    return replace(
        verdict,
        problems=[with_exception_message(sentence, verdict.log) for sentence in verdict.problems],
        warnings=[with_exception_message(sentence, verdict.log) for sentence in verdict.warnings],
        lock=lock,
    )


def _run_twice(package: Package, lock: str, rules: Rules, rolling: bool, pace: int = 1) -> Verdict:
    tape = trial_tape(pace, rolling)
    with SandboxedBot(package, lock, rules) as bot:
        run = Run(tape, rules, SEED, bot, max_lost=MAX_LOST_IN_TRIAL)
        run.advance(run.ts)  # builds the bot, which sets its interval
        too_fast = pace == 1 and run.driver.interval > 1
        if not too_fast:
            _play(run, pace)
    if too_fast:
        return _run_twice(package, lock, rules, rolling, min(run.driver.interval, SLOWEST_PACE))
    summary = run.summary()
    verdict = Verdict("ok", log=bot.log, pace=pace)
    if summary.reason:
        status = _status(summary.reason)
        return replace(verdict, status=status, reason=summary.reason, problems=[summary.sentence])
    if summary.lost > summary.calls * MAX_LOST_IN_TRIAL:  # in a run that was cut short
        problems = _warnings(summary)
        return replace(verdict, status="rejected", reason="runtime_failure", problems=problems)
    lines, halfway = run.take().journal.splitlines(keepends=True), (FIRST_TS + run.ts) // 2
    orders = _count_orders(lines)
    mistakes = sum(summary.rejections.get(code, 0) for code in _BOT_MISTAKES)
    passed = replace(
        verdict,
        warnings=_warnings(summary),
        unreliable=summary.lost > summary.calls * MAX_LOST,
        mostly_invalid=2 * mistakes > orders,
        placed_orders=orders > 0,
    )

    def rerun(restores: list[int]) -> Replay:
        with SandboxedBot(package, lock, rules, replay=True) as again:
            replay = Replay(
                tape, rules, SEED, lines, bot=again, max_lost=MAX_LOST_IN_TRIAL, restores=restores
            )
            replay.check(run.ts)
        return replay

    replay = rerun([halfway, run.ts - 1])
    problem = replay.unsaved
    if replay.divergence and replay.divergence.ts >= halfway:
        # The checkpoint may be to blame, and that is no fault of the bot's.
        differs = replay.divergence.kind == "orders"
        problem = problem or (_ORDERS_DIFFER if differs else replay.divergence.sentence)
        replay = rerun([])
    if replay.divergence is None:
        unsaved = [f"{_NO_CHECKPOINT} {problem} {_WHY_IT_MATTERS}"] if problem else []
        return replace(passed, warnings=passed.warnings + unsaved)
    reason, sentence = _fault(replay.divergence)
    return replace(passed, status=_status(reason), reason=reason, problems=[sentence])


def _count_orders(journal: list[bytes]) -> int:
    """Cancels are left out, or a bot that cancels before each order would be half right."""
    sent = (fields for record in records(journal, "orders") for fields in record["orders"])
    return sum(OrderRequest(fields).kind != "cancel" for fields in sent)


def _play(run: Run, pace: int) -> None:
    """A slow bot may take many seconds a call, so past the usual ten minutes it has a deadline."""
    deadline = time.monotonic() + SLOW_BOT_SECONDS
    run.advance(FIRST_TS + SECONDS[-1])
    while run.status == "running" and time.monotonic() < deadline:
        run.advance(run.ts + pace)


def with_exception_message(sentence: str, log: str) -> str:
    """Add what the exception said. Only the team reads a verdict, and the trial tape is public."""
    if raised := re.search(r"The bot raised (\w+)(?: at .*, line (\d+))?\.", sentence):
        place = log.find(f", line {raised[2]}, in ") if raised[2] else 0
        said = re.compile(rf"\] (?:\w+\.)*{raised[1]}: (.+)").search(log, max(place, 0))
        if said:
            return f"{sentence} {raised[1]}: {said[1]:.300}"
    return sentence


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
        + _example(summary.rejection_examples.get(code))
        for code in _BOT_MISTAKES
        if code in summary.rejections
    ]


def _example(message: str | None) -> str:
    return f"The first: {printable(message)}." if message else "state.rejections says why."

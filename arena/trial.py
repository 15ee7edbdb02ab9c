"""Judges an upload: the package checks, then two runs in the sandbox that must agree."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from arena.engine.losses import MAX_LOST
from arena.engine.recording import VIOLATIONS, Divergence
from arena.engine.replay import Replay
from arena.engine.results import Summary
from arena.engine.run import Run
from arena.sandbox import runtimes
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from arena.trial_tape import trial_tape
from seasons.rules import Rules
from submissions.checks.inspection import inspect
from submissions.checks.package import Package
from submissions.checks.problems import Rejected

SEED = 0
MOST_LOST = Fraction(1, 2)
# Rejections that point to a slip in the bot, and not to the state of a made-up market.
_SLIPS = ("invalid_order", "unknown_market")
_WHY_RUNS_DIFFER = (
    "Draw from state.rng, random or numpy.random, seed any other generator with state.seed, and "
    "read the time from state.ts. Threads and sets of plain objects may not repeat either."
)

Status = Literal["ok", "rejected", "disqualified"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lock: str = ""
    log: str = ""  # private to the builder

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
    passed = Verdict("ok", warnings=_warnings(summary), log=bot.log)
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
        for code in _SLIPS
        if code in summary.rejections
    ]

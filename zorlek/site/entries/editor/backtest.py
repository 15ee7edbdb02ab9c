"""What a try does: the package checks, then a sandboxed run on a public tape, for a fixed time."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import Any

from django.conf import settings

from arena.access import public_tapes
from arena.engine.calls.player import Killed
from arena.engine.desk.clearing import Desk
from arena.engine.results import Summary
from arena.engine.run import Run
from arena.engine.shared_tape import SharedTape
from arena.models import Tape
from arena.runs.schedule import public_seed
from arena.sandbox import runtimes
from arena.sandbox.log import CUT
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from arena.sandbox.watcher import watcher
from arena.tape.block import TapeSource
from arena.tape.simulated_series import default_tape
from arena.tape_store.chunks import StoredTape
from arena.trial import with_exception_message
from ratings.boards.ranking import downsample
from ratings.scoring.composite import score
from ratings.scoring.luck import luck_of
from seasons.models import Season, Stage
from seasons.rules import HOUR, Rules, micros
from submissions.checks.inspection import inspect
from submissions.checks.package import Package, load
from submissions.checks.problems import Rejected
from submissions.starters import STARTERS
from zorlek.lib.text import printable
from zorlek.reports.charts import money_line
from zorlek.sdk.wire import News

FIGURES = (
    *("reason", "calls", "lost", "lost_allowed", "fills", "cash", "equity", "fees", "unpaid"),
    *("unscored", "closes", "trading_days", "journal_hash"),
)
LOG_CHARACTERS = 20_000
CHART_POINTS = 500
GRACE_S = 2  # for the call that is under way at the deadline
STARVED_SHARE = 0.25  # of its time: a try that got less CPU than this was starved
INTERRUPTED = "The try ended during a slow call."
SPARRING_PARTNER = STARTERS["tourist"]
# As faulthandler writes a frame, with the innermost first. A traceback has a comma before "in".
_STACK_DUMP = re.compile(r'File "/tmp/bot/([^"]{1,200})", line (\d{1,9}) in ')


class OutOfTime(Exception):
    pass


class TimedBot(SandboxedBot):
    """Ends the try at its first call after the deadline, or in a call that outlasts it."""

    deadline: float
    is_in_call = was_interrupted = False

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        self.deadline = time.monotonic() + seconds
        timer = threading.Timer(seconds + GRACE_S, self._interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        self.is_in_call = True
        try:
            return super().call(ts, rows, news)
        except Killed as killed:
            if killed.sentence != INTERRUPTED:
                raise
            self.was_interrupted = True
            raise OutOfTime from None
        finally:
            self.is_in_call = False

    def _interrupt(self) -> None:
        if self.is_in_call and (pid := self.pid):
            watcher().interrupt(pid, INTERRUPTED)


def public_tape(season: Season, now: datetime) -> Tape | None:
    """The tape that counts, if it is public and complete, or else the feedback tape."""
    complete = {tape.stage: tape for tape in public_tapes(season, now).exclude(sha256="")}
    return complete.get(Stage.LIVE) or complete.get(Stage.FEEDBACK)


def backtest(data: bytes, season: Season, now: datetime) -> dict[str, Any]:
    """The result as JSON, for entries/editor/panel.html. Our failures raise `PlatformError`."""
    try:
        package = inspect(data)
        lock = runtimes.resolve(package.pins)
    except Rejected as refusal:
        return {"problems": refusal.problems, "warnings": refusal.warnings}
    self_test()
    runtimes.runtime(lock)  # installing is not the bot's time
    stored = public_tape(season, now)
    tape = StoredTape(stored) if stored else default_tape()
    uses_season_seed = stored and stored.stage == Stage.LIVE and season.seed_is_public(now)
    seed = season.seed if uses_season_seed else public_seed(season, Stage.FEEDBACK)
    rival = load(SPARRING_PARTNER.package()) if season.traits.has_desk else None
    cpu_before = time.process_time()
    with TimedBot(package, lock, season.rules) as bot, bot.limited_to(settings.TRY_S):
        summary, valuations = _play(bot, tape, season.rules, seed, rival)
    log, used = bot.log, time.process_time() - cpu_before + bot.spent.cpu + bot.spent.waited
    # Tries run at the lowest priority, so other work can take nearly all of their time.
    was_starved = summary.status == "running" and used < settings.TRY_S * STARVED_SHARE
    cash = micros(season.rules.starting_cash)
    is_scored = bool(summary.closes) and not summary.reason
    problems = summary.loss_sentences
    if summary.reason:
        others = [each for each in problems if each.partition(" Calls")[0] not in summary.sentence]
        problems = [summary.sentence, *others]
    if bot.was_interrupted and not was_starved:
        problems.append(INTERRUPTED)
    return {
        "problems": [_explained(sentence, log) for sentence in problems],
        "warnings": [*package.warnings, *_rejections(summary)],
        "run": {name: getattr(summary, name) for name in FIGURES},
        "luck": luck.to_json() if is_scored and (luck := luck_of(summary)) else None,
        "score": {"total": score(cash, summary.closes).total} if is_scored else None,
        "was_starved": was_starved,
        "was_interrupted": bot.was_interrupted,
        "pnl": summary.equity - cash,
        "chart": _chart([(tape.first_ts, cash), *valuations]),
        "log": log if len(log) <= LOG_CHARACTERS else CUT + log[-LOG_CHARACTERS:],
        "tape": {
            "stage": stored.stage if stored else None,
            "simulated": tape.origin.simulated,
            "notes": stored.notes if stored else tape.origin.notes,
            "share": (summary.reached_ts - tape.first_ts + 1) / (tape.last_ts - tape.first_ts + 1),
        },
        "rival": SPARRING_PARTNER.title if rival else None,
    }


def _play(
    bot: TimedBot, tape: TapeSource, rules: Rules, seed: int, rival: Package | None
) -> tuple[Summary, list[tuple[int, int]]]:
    with ExitStack() as stack:
        tape = SharedTape(tape) if rival else tape
        runs = [Run(tape, rules, seed, bot, desk_id="you" if rival else None)]
        if rival:
            partner = stack.enter_context(SandboxedBot(rival, "", rules))
            runs.append(Run(tape, rules, seed, partner, desk_id=SPARRING_PARTNER.name))
        own, desk, valuations = runs[0], Desk(runs) if rival else None, []
        with suppress(OutOfTime):
            for run in runs:
                run.advance(run.ts)  # builds the bot
            while own.status == "running" and time.monotonic() < bot.deadline:
                (desk or own).advance(own.ts + HOUR)
                valuations += own.take().valuations
                if desk:  # nothing else is kept, so that memory stays flat
                    runs[1].take()
                    desk.log.take()
        summary = own.summary()
    return summary, [*valuations, (summary.reached_ts, summary.equity)]


def _explained(sentence: str, log: str) -> str:
    """Add what an exception said, or where a call was when its time ran out."""
    if sentence == INTERRUPTED:
        log = log.rpartition("(most recent call first)")[2]  # the last stack that it printed
    is_timeout = sentence == INTERRUPTED or "time budget" in sentence
    stuck = _STACK_DUMP.search(log) if is_timeout else None
    if stuck:
        return f"{sentence} It was stopped at {stuck[1]}, line {stuck[2]}."
    return with_exception_message(sentence, log)


def _rejections(summary: Summary) -> list[str]:
    examples = summary.rejection_examples
    return [
        f"Orders rejected as {code}: {count:,}."
        + (f" The first: {printable(examples[code])}." if code in examples else "")
        for code, count in summary.rejections.items()
    ]


def _chart(valuations: list[tuple[int, int]]) -> dict[str, Any]:
    kept = downsample(sorted(dict(valuations).items()), CHART_POINTS)
    return {"series": [money_line("Equity", dict(kept))], "format": "money", "height": 190}

"""A run that a worker or host is executing: its row, bot, engine and uncommitted results."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from arena.bundle.manifest import FIGURES
from arena.engine.desk.account import Deal
from arena.engine.desk.log import DeskLog
from arena.engine.replay.player import Divergence
from arena.engine.results import Progress
from arena.engine.run import Run as Engine
from arena.engine.trading.account import Fill
from arena.models import Checkpoint, Run
from arena.runs.claims import Claim
from arena.runs.database import Runner, directly
from arena.runs.execution import blame
from arena.runs.execution.checkpointing import CheckpointWriter, Workload
from arena.runs.execution.commands import Command, Stop
from arena.runs.execution.recovery import Recovery, replay_limit
from arena.runs.journals import lines_between
from arena.sandbox.limits import LOG_BYTES
from arena.sandbox.player import SandboxedBot, Spent
from arena.sandbox.selftest import cpu_name, self_test
from arena.tape.block import TapeSource
from seasons.rules import DAY, HOUR, MINUTE
from submissions.checks import package
from zorlek.lib import store

FULL_LOG_EVERY_S = 600
# Fields that have the same name on a Run and on the engine's summary.
_COPIED = (
    *FIGURES,
    "status",
    "built_ts",
    "out_of_time_ts",
    "tick_interval",
    "lost_allowed",
    "rejections",
    "rejection_examples",
    "unpaid",
    "unscored",
    "luck_t",
    "luck_events",
)

FILLS_KEPT = 1_000  # as rows; the journal has them all


class ActiveRun:
    """`run` is the row as last committed. It is only changed by `committed`."""

    def __init__(self, claim: Claim, bot: SandboxedBot, tape: TapeSource, via_db: Runner) -> None:
        self.run, self.lease, self.next_segment = claim
        self.backlog = Backlog(fill_count=self.run.fills)
        self._bot, self._tape, self._cpu = bot, tape, cpu_name()
        run, season = self.run, self.run.entry.season
        by_minute = season.has_live_feed or tape.last_ts - tape.first_ts < 2 * DAY
        self._sample_every = MINUTE if by_minute else HOUR
        # Live and forward runs have no time limit.
        self._time_limit = season.rules.max_run_seconds if season.is_given_a_tape else math.inf
        self.desk_log = DeskLog()  # as far as its recovery read it
        stored, since = [], Workload(0, 0, 0, 0)
        if run.journal_size:
            stored = via_db(lambda: list(Checkpoint.objects.filter(run=run.pk)))
            since = self._recover(stored, tape, via_db)
        else:
            desk_id = None if run.desk is None else run.entry.bot.slug
            self.engine = Engine(
                tape, season.rules, run.seed, bot, desk_id=desk_id, sample_every=self._sample_every
            )
        self._checkpoint_writer = CheckpointWriter(
            run, self.lease, bot, next(iter(stored), None), since
        )
        # The row already has the output and CPU time of the part that was replayed.
        self._printed, self._log_stored_at = bot.log_size, 0.0
        self._counted = (self.engine.driver.built_ts, bot.spent)
        bot.plots.resume(run.plots)
        self._plotted, self._plots_stored_at = 0, 0.0

    @property
    def counts_when_ended(self) -> bool:
        """Whether this is a practice run that will become its entry's result when it ends."""
        return self.run.entry.season.is_practice and not self.run.counts

    def follow(self, command: Command) -> None:
        if command.reinstated:
            self.engine.reinstate()
        if command.stop and self.engine.status == "running":
            self.engine.disqualify(command.stop.reason)
            self.backlog.stop = command.stop

    def stop_if_out_of_time(self) -> None:
        run, spent, (_, counted) = self.run, self._bot.spent, self._counted
        cpu, waited = spent.cpu - counted.cpu, spent.waited - counted.waited
        used = Spent(run.cpu_seconds + cpu, (run.waited_seconds or 0) + waited)
        if used.charged > self._time_limit and self.engine.ts >= self.engine.first_ts:
            self.engine.stop_calling()

    def collect(self) -> None:
        self.backlog.add(self.engine.take())

    def reinstate_if_restore_failed(self, desk_lines: Iterable[bytes], via_db: Runner) -> None:
        """Before a commit, undo a new disqualification that a restore may have caused."""
        run, engine, backlog = self.run, self.engine, self.backlog
        is_new = engine.status == "disqualified" and backlog.journal and not backlog.stop
        if not (is_new and engine.restores):
            return

        def journal() -> Iterator[bytes]:
            yield from lines_between(run.pk, 0, run.journal_size, via_db)
            yield from bytes(backlog.journal).splitlines(keepends=True)

        limit = replay_limit(run, run.desk is not None)
        with bot_of(run, replay=True, via_db=via_db) as spare:
            if not blame.caused_by_restore(run, self._tape, journal, desk_lines, spare, limit):
                return
        why = "It failed after we restored it, which is not held against it."
        engine.reinstate()
        self.collect()
        backlog.built_afresh = (engine.ts, why)

    def has_news(self) -> bool:
        return bool(self.backlog.journal) or self.engine.ts != self.run.reached_ts

    def changes(self) -> dict[str, Any]:
        """The row's fields, as they will be once the backlog is committed."""
        summary, run = self.engine.summary(), self.run
        fields = {name: getattr(summary, name) for name in _COPIED}
        stop = self.backlog.stop
        losses = [f"{why} ({count:,} lost)" for why, count in summary.losses.items()]
        fields |= {
            "journal_size": run.journal_size + len(self.backlog.journal),
            "reason": summary.reason or "",
            "problems": [stop.sentence if stop else summary.sentence] if summary.reason else losses,
            "failure": "",
            "cpu": self._cpu,
            "restores": self.engine.restores,
        }
        return fields | self._time_changes() | self._log_changes() | self._plot_changes()

    def committed(self, fields: dict[str, Any]) -> None:
        backlog = self.backlog
        self.next_segment += bool(backlog.journal)
        self.backlog = Backlog(fill_count=backlog.fill_count)
        for name, value in fields.items():
            setattr(self.run, name, value)
        if self.counts_when_ended:
            self.backlog.valuations = backlog.valuations
        if self.engine.status != "running" or self.run.out_of_time_ts is not None:
            self._bot.close()

    def checkpoint(self, desk_log: DeskLog, via_db: Runner, via_store: Runner, force: bool) -> bool:
        """Right after a commit, take a checkpoint if one is due. False if the bot died."""
        writer = self._checkpoint_writer
        if not writer.is_due(self.engine, desk_log, force):
            return True
        before = self._bot.spent_now()
        alive = writer.take(self.engine, desk_log, self.backlog.valuations, via_db, via_store)
        # Saving is our work, so it uses none of the bot's `max_run_minutes`.
        (build, counted), after = self._counted, self._bot.spent
        cpu, waited = after.cpu - before.cpu, after.waited - before.waited
        self._counted = build, Spent(counted.cpu + cpu, counted.waited + waited)
        return alive

    def _recover(self, stored: list[Checkpoint], tape: TapeSource, via_db: Runner) -> Workload:
        """Returns the run's workload at the point where its replay began."""
        run, backlog = self.run, self.backlog
        found = Recovery(
            run, stored, self._bot, tape, via_db, self._sample_every, self.counts_when_ended
        ).recover()
        self.engine, self.desk_log = found.engine, found.desk_log
        backlog.valuations, backlog.restored_from = found.valuations, found.restored_from
        if found.afresh_because and run.status == Run.Status.RUNNING:
            backlog.divergence = found.divergence
            backlog.built_afresh = (found.engine.ts, found.afresh_because)
        return found.began_at

    def _time_changes(self) -> dict[str, float | None]:
        run, (build, counted) = self.run, self._counted
        built_ts, spent = self._counted = self.engine.driver.built_ts, self._bot.spent
        cpu, waited = spent.cpu - counted.cpu, spent.waited - counted.waited
        return {
            "cpu_seconds": run.cpu_seconds + cpu,
            "build_cpu_seconds": cpu + (run.build_cpu_seconds if built_ts == build else 0),
            "waited_seconds": None if run.waited_seconds is None else run.waited_seconds + waited,
        }

    def _log_changes(self) -> dict[str, str]:
        """The longer the log, the less often it is stored while the bot runs."""
        size, now = self._bot.log_size, time.monotonic()
        wait = FULL_LOG_EVERY_S * len(self.run.log) / LOG_BYTES
        if size == self._printed or (
            self.engine.status == "running" and now < self._log_stored_at + wait
        ):
            return {}
        new = self._bot.log.encode()[self._printed - size :]
        self._printed, self._log_stored_at = size, now
        return {"log": (self.run.log.encode() + new)[-LOG_BYTES:].decode(errors="ignore")}

    def _plot_changes(self) -> dict[str, Any]:
        """As with the log, the more there is, the less often it is stored."""
        plots, now = self._bot.plots, time.monotonic()
        due = self._plots_stored_at + FULL_LOG_EVERY_S * plots.fullness
        if plots.changes == self._plotted or (self.engine.status == "running" and now < due):
            return {}
        self._plotted, self._plots_stored_at = plots.changes, now
        return {"plots": plots.series}


@dataclass
class Backlog:
    """What a run has produced since its last commit."""

    journal: bytearray = field(default_factory=bytearray)
    book_fills: deque[tuple[int, Fill]] = field(default_factory=lambda: deque(maxlen=FILLS_KEPT))
    fill_count: int = 0  # of the whole run, which numbers them
    deals: list[Deal] = field(default_factory=list)
    chat: list[tuple[int, str]] = field(default_factory=list)
    valuations: list[tuple[int, int]] = field(default_factory=list)
    stop: Stop | None = None
    built_afresh: tuple[int, str] | None = None  # after which second, and why
    divergence: Divergence | None = None
    restored_from: int | None = None

    def add(self, progress: Progress) -> None:
        self.journal += progress.journal
        numbered = enumerate(progress.fills, self.fill_count + 1)
        self.book_fills.extend((n, fill) for n, fill in numbered if fill.role != "peer")
        self.fill_count += len(progress.fills)
        self.deals += progress.deals
        self.chat += progress.chat
        self.valuations += progress.valuations


def bot_of(run: Run, *, replay: bool, via_db: Runner = directly) -> SandboxedBot:
    self_test()  # check that the sandbox works before this process runs any bot
    version = run.version
    loaded = package.load(via_db(lambda: store.get(version.package)), version.entry_class)
    return SandboxedBot(loaded, version.lock, run.entry.season.rules, replay)

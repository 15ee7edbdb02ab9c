"""Brings a run back to its last commit, with its bot's memory if that can be done in time.

In order, it tries the checkpoints that hold the bot, then a replay from the bot's last build, and
last the engine alone, after which the bot is built afresh. Each is checked against the journal.
"""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from arena.engine.desk.log import DeskLog
from arena.engine.replay.player import Divergence
from arena.engine.replay.replay import JournalMismatch, Replay
from arena.engine.replay.snapshot import Snapshot, Unusable
from arena.engine.run import Run as Engine
from arena.engine.window import NEVER
from arena.models import Checkpoint, Run
from arena.runs import checkpoints
from arena.runs.database import Runner
from arena.runs.execution.checkpointing import Workload
from arena.runs.journals import desk_lines, lines_between, piece_at
from arena.sandbox.player import SandboxedBot
from arena.tape.block import TapeSource
from zorlek.lib import store
from zorlek.lib.errors import PlatformError

logger = logging.getLogger(__name__)

TOO_LONG = "Replaying it would have taken too long."
# What a snapshot that no longer fits the engine can raise.
_SNAPSHOT_ERRORS = (Unusable, JournalMismatch, AttributeError, LookupError, TypeError, ValueError)


@dataclass
class Recovered:
    engine: Engine
    desk_log: DeskLog  # as far as this run needed to read it
    valuations: list[tuple[int, int]]
    began_at: Workload
    restored_from: int | None = None  # the second of the checkpoint that the bot came from
    afresh_because: str = ""
    divergence: Divergence | None = None


def replay_limit(run: Run, holds_desk: bool) -> float:
    """The seconds that a run may be held up by a replay of its bot."""
    if not run.entry.season.has_live_feed:
        return math.inf  # only a live run can fall behind
    return float(settings.DESK_RECOVERY_S if holds_desk else settings.RECOVERY_CPU_S)


class Recovery:
    def __init__(
        self,
        run: Run,
        stored: list[Checkpoint],
        bot: SandboxedBot,
        tape: TapeSource,
        via_db: Runner,
        sample_every: int,
        keep_valuations: bool,
    ) -> None:
        """`stored` is the run's checkpoints, newest first."""
        self._run, self._stored, self._bot = run, stored, bot
        self._tape, self._via_db = tape, via_db
        self._sample_every, self._keep_valuations = sample_every, keep_valuations
        self._why = TOO_LONG
        self._restores: list[int] = run.restores
        self._divergence: Divergence | None = None
        self._started = time.monotonic()
        # The others at a desk wait for it. A run with no checkpoint yet has its engine's whole
        # journal to replay in any case.
        self._holds_desk = run.desk is not None and bool(stored)
        self._limit = replay_limit(run, self._holds_desk)

    def recover(self) -> Recovered:
        if self._run.built_ts is not None and (found := self._restore() or self._replay_build()):
            return found
        self._bot.close()
        self._bot.end_replay()
        found = self._first_usable(self._stored, bot_from=NEVER)
        assert found is not None
        if self._run.built_ts is not None:
            found.afresh_because, found.divergence = self._why, self._divergence
        return found

    def _restore(self) -> Recovered | None:
        """A failure here is never held against the bot, since a checkpoint can miss some state."""
        run = self._run
        for checkpoint in self._stored:
            holds_it = checkpoint.has_bot and checkpoint.built_ts == run.built_ts
            if not holds_it or run.cpu_seconds - checkpoint.cpu_seconds > self._limit:
                continue
            try:
                with TemporaryFile() as saved:
                    found = self._play(checkpoint, bot_from=NEVER, saved=saved)
            except _SNAPSHOT_ERRORS as error:
                logger.warning("%s cannot be used. %s", checkpoint, error)
                continue
            finally:
                self._divergence = None
            if found:
                found.engine.note_restore(checkpoint.ts)
                found.restored_from = checkpoint.ts
                return found
            logger.warning("The bot did not come back from %s.", checkpoint)
            self._why = f"It could not be restored from its checkpoint. {TOO_LONG}"
        return None

    def _replay_build(self) -> Recovered | None:
        run = self._run
        assert run.built_ts is not None
        if run.build_cpu_seconds > self._limit:
            return None
        before = [checkpoint for checkpoint in self._stored if checkpoint.ts < run.built_ts]
        found = self._first_usable(before, bot_from=run.built_ts)
        if self._divergence and self._divergence.follows(run.restores):
            # Our restore may have caused the divergence, so replay once more without it.
            self._restores, self._divergence = [], None
            found = self._first_usable(before, bot_from=run.built_ts)
        if self._divergence:
            self._why = f"Its replay did not match its first run. {self._divergence.sentence}"
            if run.is_from_another_release:
                self._why += f" That is not held against it, as it began on Zorlek {run.made_by}."
        return found

    def _first_usable(self, starts: list[Checkpoint], bot_from: int) -> Recovered | None:
        """Replay from the first of `starts` that can be read, or else from the run's start."""
        for start in starts:
            try:
                return self._play(start, bot_from)
            except _SNAPSHOT_ERRORS as error:
                logger.warning("%s cannot be used. %s", start, error)
        try:
            return self._play(None, bot_from)
        except JournalMismatch as mismatch:
            raise PlatformError(f"Run {self._run.pk} cannot be recovered. {mismatch}") from mismatch

    def _play(
        self, start: Checkpoint | None, bot_from: int, saved: IO[bytes] | None = None
    ) -> Recovered | None:
        """None if the bot was wanted, but left its journal or ran out of time.

        With an empty file as `saved`, the bot is restored from `start`.
        """
        run, with_bot = self._run, saved is not None or bot_from != NEVER
        contents = self._read(start, saved) if start else checkpoints.Contents(b"", [])
        snapshot = Snapshot(contents.engine) if start else None
        offset, valuations = start.journal_size if start else 0, contents.valuations
        replay = Replay(
            self._tape,
            run.entry.season.rules,
            run.seed,
            lines_between(run.pk, offset, run.journal_size, self._via_db),
            bot=self._bot,
            bot_from=bot_from,
            sample_every=self._sample_every,
            desk_log=desk_lines(run, snapshot.desk_log_size if snapshot else 0, self._via_db),
            restores=self._restores,
            snapshot=snapshot,
        )
        began_at = Workload(replay.run.driver.calls, offset, replay.desk_log.size, 0)
        is_late = self._timer(start)
        if saved:
            replay.restore_bot(saved)
        del contents
        for progress in () if replay.divergence else replay.play(run.reached_ts):
            if self._keep_valuations:
                valuations += progress.valuations
            if replay.divergence:
                break
            if with_bot and is_late() and replay.run.ts != run.reached_ts:
                return None
        self._divergence = replay.divergence or self._divergence
        if replay.divergence:
            return None
        if replay.run.journal.head != run.journal_hash:
            raise JournalMismatch(replay.run.ts, "Its stored journal does not end in its hash.")
        self._bot.end_replay()
        return Recovered(replay.resume(), replay.desk_log, valuations, began_at)

    def _timer(self, start: Checkpoint | None) -> Callable[[], bool]:
        """Whether time is up. Queueing for a CPU counts only while a desk waits on a fallback."""

        def own_seconds() -> float:
            return sum(self._bot.spent) + time.thread_time()

        if self._holds_desk and start is not self._stored[0]:
            return lambda: time.monotonic() > self._started + self._limit
        deadline = own_seconds() + self._limit
        return lambda: own_seconds() > deadline

    def _read(self, checkpoint: Checkpoint, bot: IO[bytes] | None) -> checkpoints.Contents:
        if not 0 < checkpoint.journal_size <= self._run.journal_size:
            raise Unusable("It does not belong to this journal.")
        with self._via_db(partial(self._file, checkpoint)) as file:
            return checkpoints.unpack(file, bot)

    def _file(self, checkpoint: Checkpoint) -> IO[bytes]:
        try:
            return store.open_file(checkpoint.file)
        except PlatformError:
            piece_at(self._run.pk, self._run.journal_size - 1)  # raises if the whole store is down
        try:
            return store.open_file(checkpoint.file)
        except PlatformError as error:
            raise Unusable(str(error)) from error

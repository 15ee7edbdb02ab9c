"""Decides when an active run takes a checkpoint, and takes it."""

import time
from functools import partial
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from django.conf import settings
from django.utils import timezone

from arena.engine.calls.player import Killed
from arena.engine.calls.replies import Failed
from arena.engine.desk.log import DeskLog
from arena.engine.replay import snapshot
from arena.engine.run import Run as Engine
from arena.models import Checkpoint, Run
from arena.runs import checkpoints
from arena.runs.database import Runner
from arena.sandbox.player import SandboxedBot
from seasons.rules import DAY
from zorlek.lib.leases import Lease

# Roughly, the engine's share of a replay in seconds. `benchmarks.recovery` times the outcome.
PER_CALL, PER_JOURNAL_BYTE, PER_DESK_LOG_BYTE = 30e-6, 0.4e-6, 0.1e-6
# A run on a finished tape cannot fall behind, so it can afford a longer replay.
NOT_LIVE_FACTOR = 15
# A large bot is saved less often, so that saving adds at most 10% to its time.
WORK_PER_SAVE = 10


class Workload(NamedTuple):
    """How much a run has done, in the measures that make a replay slow."""

    calls: int
    journal_bytes: int
    desk_log_bytes: int
    bot_seconds: float

    @property
    def replay_seconds(self) -> float:
        engine = self.calls * PER_CALL + self.journal_bytes * PER_JOURNAL_BYTE
        return engine + self.desk_log_bytes * PER_DESK_LOG_BYTE + self.bot_seconds


class CheckpointWriter:
    def __init__(
        self, run: Run, lease: Lease, bot: SandboxedBot, latest: Checkpoint | None, since: Workload
    ) -> None:
        """`since` is how far the run had got at the point that a recovery would start from."""
        self._run, self._lease, self._bot = run, lease, bot
        self._latest, self._since = latest, since
        self._is_live = run.entry.season.has_live_feed
        self._save_seconds = 0.0

    def is_due(self, engine: Engine, desk_log: DeskLog, force: bool) -> bool:
        latest_ts = self._latest.ts if self._latest else engine.first_ts - 1
        if engine.status == "finished" or engine.ts <= latest_ts:
            return False
        if force or (self._is_live and engine.ts // DAY > max(latest_ts, engine.first_ts) // DAY):
            return True
        if engine.status != "running":
            return False
        built_up = self._workload(engine, desk_log).replay_seconds - self._since.replay_seconds
        every = settings.CHECKPOINT_EVERY_S * (1 if self._is_live else NOT_LIVE_FACTOR)
        return every == 0 or built_up >= max(every, WORK_PER_SAVE * self._save_seconds)

    def take(
        self,
        engine: Engine,
        desk_log: DeskLog,
        valuations: list[tuple[int, int]],
        via_db: Runner,
        via_store: Runner,
    ) -> bool:
        """Right after a commit. False if the bot died while being saved, and needs recovering."""
        run, started = self._run, time.thread_time()
        checkpoint = Checkpoint(
            run=run,
            ts=engine.ts,
            journal_size=run.journal_size,
            built_ts=engine.driver.built_ts,
            cpu_seconds=run.cpu_seconds,
            has_bot=False,
        )
        with TemporaryFile() as bot, TemporaryFile() as file:
            alive = self._save_bot(checkpoint, bot)
            contents = checkpoints.Contents(snapshot.save(engine, desk_log), valuations)
            checkpoints.pack(contents, bot, file)
            checkpoint.size = file.tell()
            checkpoint.file = via_store(partial(checkpoints.store_file, run.pk, file))
        via_db(lambda: checkpoints.record(checkpoint, self._lease, timezone.now()))
        self._latest, self._since = checkpoint, self._workload(engine, desk_log)
        self._save_seconds = time.thread_time() - started + self._bot.checkpoint_seconds
        return alive

    def _save_bot(self, checkpoint: Checkpoint, file: IO[bytes]) -> bool:
        """Whether it is still alive. How it went is noted on `checkpoint`."""
        latest = self._latest
        if checkpoint.built_ts is None:
            return True
        if latest and latest.ended_bot and latest.built_ts == checkpoint.built_ts:
            checkpoint.problem, checkpoint.ended_bot = latest.problem, True
            return True
        try:
            self._bot.save(file)
        except Failed as failure:
            checkpoint.problem = str(failure) or "It gave no reason."
        except Killed as kill:
            checkpoint.problem = f"The bot died while being saved. {kill}"
            checkpoint.ended_bot = True
        checkpoint.has_bot = not checkpoint.problem
        if not checkpoint.has_bot:
            file.truncate(0)
        return not checkpoint.ended_bot

    def _workload(self, engine: Engine, desk_log: DeskLog) -> Workload:
        calls, size = engine.driver.calls, self._run.journal_size
        return Workload(calls, size, desk_log.size, sum(self._bot.spent))

"""Advances a run group (one run, or all at a desk) from its last commit along the sealed tape."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from typing import Self

from django.utils import timezone

from arena.engine.desk.clearing import Desk, Each
from arena.engine.desk.log import DeskLog
from arena.runs.claims import Claim
from arena.runs.database import Runner, directly
from arena.runs.execution.active_run import ActiveRun, bot_of
from arena.runs.execution.commands import commands
from arena.runs.execution.commits import RunUpdate, commit
from arena.runs.execution.desk_logs import DeskLogUpdate, StoredDeskLog
from arena.runs.journals import desk_lines, store_segment
from arena.tape.block import TapeSource
from zorlek.lib.errors import PlatformError

COMMIT_EVERY_S = 4
COMMIT_EVERY_BYTES = 4 * 2**20
# A stride is how many seconds of tape run between clock checks. It grows while the bots are quick.
FIRST_STRIDE = 16
STRIDE_S = 0.5
MAX_CALLS_PER_STRIDE = 2_048


class RunGroup:
    """Unusable after any exception: the next holder of the leases recovers from the last commit."""

    def __init__(
        self,
        claims: list[Claim],
        tape: TapeSource,
        *,
        via_db: Runner = directly,
        via_store: Runner = directly,
        each: Each = map,
    ) -> None:
        """`via_db` reaches the database, and `via_store` only the store. `each` may use threads."""
        self._claims, self._tape = claims, tape
        self._via_db, self._via_store, self._each = via_db, via_store, each
        self._bots = ExitStack()
        self._stride = FIRST_STRIDE

    def __enter__(self) -> Self:
        with ExitStack() as bots:
            self._active = list(self._each(partial(self._activate, bots), self._claims))
            run, logs = self._claims[0].run, [active.desk_log for active in self._active]
            self._desk = None if run.desk is None else StoredDeskLog(run, logs, self._via_db)
            self._bots = bots.pop_all()
        self._desk_log = self._desk.log if self._desk else DeskLog()
        self._entry_ids = {active.engine.desk_id: active.run.entry_id for active in self._active}
        return self

    def __exit__(self, *_: object) -> None:
        self._bots.close()

    @property
    def reached_ts(self) -> int | None:
        """How far the slowest running bot has got. None when no bot is running."""
        return min(
            (a.engine.ts for a in self._active if a.engine.status == "running"), default=None
        )

    def step(self, sealed_ts: int, now: datetime | None = None) -> None:
        """Obey new commands, work towards `sealed_ts` for a few seconds, and commit."""
        found = self._via_db(partial(commands, self._claims))
        for active, command in zip(self._active, found, strict=True):
            active.follow(command)
        deadline = time.monotonic() + COMMIT_EVERY_S
        while (reached := self.reached_ts) is not None and reached < sealed_ts:
            self._advance(reached, sealed_ts, deadline)
            unstored = sum(len(active.backlog.journal) for active in self._active)
            if time.monotonic() > deadline or unstored > COMMIT_EVERY_BYTES:
                break
        self._commit(now)
        self.checkpoint()

    def checkpoint(self, force: bool = False) -> None:
        """Right after a step, take the checkpoints that are due, or with `force` all."""
        self._active = list(self._each(partial(self._checkpoint, force), self._active))

    def _checkpoint(self, force: bool, active: ActiveRun) -> ActiveRun:
        """A bot that does not survive being saved is recovered here, while the others carry on."""
        if active.checkpoint(self._desk_log, self._via_db, self._via_store, force):
            return active
        return self._activate(self._bots, Claim(active.run, active.lease, active.next_segment))

    def _activate(self, bots: ExitStack, claim: Claim) -> ActiveRun:
        bot = bot_of(claim.run, replay=claim.run.journal_size > 0, via_db=self._via_db)
        return ActiveRun(claim, bots.enter_context(bot), self._tape, self._via_db)

    def _advance(self, reached: int, sealed_ts: int, deadline: float) -> None:
        started, until = time.monotonic(), min(sealed_ts, reached + self._stride)
        engines = [active.engine for active in self._active]
        engine_or_desk = Desk(engines, self._each, self._desk_log) if self._desk else engines[0]
        engine_or_desk.advance(until, deadline)
        for active in self._active:
            active.stop_if_out_of_time()
            active.collect()
        if self.reached_ts == reached:
            raise PlatformError(
                f"The tape has nothing after second {reached}, though it is sealed."
            )
        running = [engine for engine in engines if engine.status == "running"]
        interval = min((engine.driver.interval or 1 for engine in running), default=1)
        quick = time.monotonic() - started < STRIDE_S
        stride = (until - reached) * 4 if quick else self._stride // 2
        self._stride = max(FIRST_STRIDE, min(stride, MAX_CALLS_PER_STRIDE * interval))

    def _desk_lines(self, uncommitted: DeskLogUpdate | None) -> Iterator[bytes]:
        yield from desk_lines(self._claims[0].run, via_db=self._via_db)
        yield from uncommitted.lines.splitlines(keepends=True) if uncommitted else ()

    def _commit(self, now: datetime | None) -> None:
        updates = []
        desk_update = self._desk.store(self._via_store) if self._desk else None
        for active in self._active:
            active.collect()
            active.reinstate_if_restore_failed(self._desk_lines(desk_update), self._via_db)
            if active.has_news():
                lines = bytes(active.backlog.journal)
                file = (
                    self._via_store(partial(store_segment, active.run.pk, lines)) if lines else ""
                )
                updates.append(RunUpdate(active, active.changes(), file))
        if updates:
            self._via_db(
                lambda: commit(updates, desk_update, self._entry_ids, now or timezone.now())
            )
        for update in updates:
            counts = {"counts": True} if update.starts_counting else {}
            update.active.committed(update.fields | counts)

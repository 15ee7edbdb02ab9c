"""Replays a stored run from its first second with its real bot, for audits and the shakedown."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arena.bundle.manifest import FIGURES
from arena.engine.replay.player import Divergence
from arena.engine.replay.replay import JournalMismatch, Replay
from arena.engine.results import Summary
from arena.models import Run
from arena.runs.execution import recorded
from arena.runs.execution.active_run import bot_of
from arena.runs.journals import desk_lines, lines_between
from arena.sandbox.selftest import cpu_name
from arena.tape_store.chunks import StoredTape

FOLLOW_EVERY_S = 5


@dataclass(frozen=True)
class Replayed:
    """The outcome of a replay. It passes if there is no mismatch, divergence or difference."""

    run: Run  # as it was when the replay had caught it up
    summary: Summary | None  # None after a mismatch
    mismatch: JournalMismatch | None  # the journal is not what its own orders and the tape give
    divergence: Divergence | None  # the bot did not do what the journal says
    cpu: str
    gave_up_ts: int | None = None  # where the bot ran out of time, and the journal went on alone

    @property
    def differences(self) -> list[str]:
        """The run's stored results that the replay does not give."""
        if self.summary is None:
            return []
        return [name for name in FIGURES if getattr(self.run, name) != getattr(self.summary, name)]


def replay(
    run: Run,
    on_progress: Callable[[int], None] = lambda ts: None,
    *,
    follow: bool = True,
    limit: Callable[[Run], float] = lambda run: math.inf,
) -> Replayed:
    """With `follow`, it waits for a run that is still going. Our own faults raise PlatformError.

    `on_progress` is given the second reached, often: while waiting too. `limit` gives the seconds
    that the bot may take, which leave out queueing for a CPU. Like a long run, a replay pauses
    after each time slice for the runs that have not started.
    """
    slice_began = time.monotonic()

    def report(ts: int) -> None:
        nonlocal slice_began
        on_progress(ts)
        if time.monotonic() - slice_began > recorded.TIME_SLICE_S:
            recorded.give_turns()
            slice_began = time.monotonic()

    while True:
        run = Run.objects.select_related("entry__season", "version", "tape").get(pk=run.pk)
        known = run.restores
        replayed = _replay(run, report, follow, limit)
        # Replay again if the run was restored meanwhile, from a checkpoint that we had passed.
        if replayed.divergence is None or run.restores == known:
            break
    if replayed.divergence and replayed.divergence.follows(run.restores):
        return _replay(run, report, follow, limit, restoring=False)
    return replayed


def _replay(
    run: Run,
    on_progress: Callable[[int], None],
    follow: bool,
    limit: Callable[[Run], float],
    restoring: bool = True,
) -> Replayed:
    reached, gave_up_ts, restores = run.tape.first_ts - 1, None, set(run.restores)

    def lines() -> Iterator[bytes]:
        offset = 0
        while True:
            yield from lines_between(run.pk, offset, run.journal_size)
            offset = run.journal_size
            if not follow or run.status not in Run.UNFINISHED:
                return
            on_progress(reached)
            time.sleep(FOLLOW_EVERY_S)
            run.refresh_from_db()
            restores.update(run.restores)

    def steps(again: Replay) -> Iterator[object]:
        yield from again.play()
        # Then play the idle seconds after the last line. `reached_ts` is only final by now.
        yield from again.play(run.reached_ts)

    with bot_of(run, replay=True) as bot:
        try:
            again = Replay(
                StoredTape(run.tape),
                run.entry.season.rules,
                run.seed,
                lines(),
                bot=bot,
                desk_log=desk_lines(run),
                restores=restores if restoring else (),
            )
            for _ in steps(again):
                reached = again.run.ts
                on_progress(reached)
                if gave_up_ts is None and sum(bot.spent) > limit(run):
                    gave_up_ts = reached
                    again.drop_bot()
        except JournalMismatch as mismatch:
            return Replayed(run, None, mismatch, None, cpu_name())
    return Replayed(run, again.run.summary(), None, again.divergence, cpu_name(), gave_up_ts)

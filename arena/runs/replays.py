"""Replays a stored run from its first second with its real bot, for audits and the shakedown."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arena.bundle.manifest import FIGURES
from arena.engine.replay import Mismatch, Replay
from arena.engine.replay_player import Divergence
from arena.engine.results import Summary
from arena.models import Run
from arena.runs.execution.active_run import bot_of
from arena.runs.journals import lines_between
from arena.sandbox.selftest import cpu_name
from arena.tape_store.chunks import StoredTape

FOLLOW_EVERY_S = 5


@dataclass(frozen=True)
class Replayed:
    """The outcome of a replay. It passes if there is no mismatch, divergence or difference."""

    run: Run  # as it was when the replay had caught it up
    summary: Summary | None  # None after a mismatch
    mismatch: Mismatch | None  # the journal is not what its own orders and the tape give
    divergence: Divergence | None  # the bot did not do what the journal says
    cpu: str

    @property
    def differences(self) -> list[str]:
        """The run's stored results that the replay does not give."""
        if self.summary is None:
            return []
        return [name for name in FIGURES if getattr(self.run, name) != getattr(self.summary, name)]


def replay(
    run: Run, on_progress: Callable[[int], None] | None = None, *, follow: bool = True
) -> Replayed:
    """With `follow`, it waits for a run that is still going. Our own faults raise PlatformError.

    `on_progress` is given the second reached, often: while waiting too.
    """
    run = Run.objects.select_related("entry__season", "version", "tape").get(pk=run.pk)
    reached = run.tape.first_ts - 1

    def report() -> None:
        if on_progress:
            on_progress(reached)

    def lines() -> Iterator[bytes]:
        place = 0
        while True:
            yield from lines_between(run.pk, place, run.journal_size)
            place = run.journal_size
            if not follow or run.status not in Run.UNFINISHED:
                return
            report()
            time.sleep(FOLLOW_EVERY_S)
            run.refresh_from_db()

    def steps(again: Replay) -> Iterator[object]:
        yield from again.play()
        # Then play the idle seconds after the last line. `reached_ts` is only final by now.
        yield from again.play(run.reached_ts)

    with bot_of(run, replay=True) as bot:
        try:
            again = Replay(StoredTape(run.tape), run.entry.season.rules, run.seed, lines(), bot=bot)
            for _ in steps(again):
                reached = again.run.ts
                report()
        except Mismatch as mismatch:
            return Replayed(run, None, mismatch, None, cpu_name())
    return Replayed(run, again.run.summary(), None, again.divergence, cpu_name())

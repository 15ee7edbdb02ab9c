"""Executes practice and recorded runs in a django-q2 worker, as far as their tapes go.

A long run is time-sliced with runs that have not started, so that a quick one never waits for it.
Its bot stays in its sandbox meanwhile. A new run that needs more than one slice is checkpointed,
and waits for a worker of its own.
"""

import logging
import time
from collections.abc import Callable
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from arena.engine.shared_tape import SharedTape
from arena.models import Run
from arena.runs import queue
from arena.runs.claims import Claim, claim_group, describe, release_group
from arena.runs.database import Dismissed
from arena.runs.execution.group import RunGroup
from arena.tape_store.chunks import StoredTape
from seasons.models import Season
from zorlek.lib.leases import Heartbeat, LeaseLost

logger = logging.getLogger(__name__)


TIME_SLICE_S = 20

OnLeft = Callable[[Season], object]


def run_next(now: datetime | None = None, on_left: OnLeft = lambda season: None) -> Season | None:
    """Run the longest-waiting group and return its season. None if none is waiting.

    `on_left` is given the season of each group that the worker is done with.
    """
    claims = _claim_first(queue.recorded_runs(timezone.now()))
    if not claims:
        return None

    def between_slices(group: RunGroup) -> bool:
        give_turns(now, on_left)
        return True

    release_group(claims, _run(claims, now, between_slices))
    on_left(season := claims[0].run.entry.season)
    return season


def give_turns(now: datetime | None = None, on_left: OnLeft = lambda season: None) -> None:
    """Spend about one slice on the runs that have not started, the quickest first."""
    ends = time.monotonic() + TIME_SLICE_S
    while newcomers := _claim_first(queue.unstarted_runs(timezone.now())):
        release_group(newcomers, _run(newcomers, now, _checkpoint_and_stop))
        on_left(newcomers[0].run.entry.season)
        if time.monotonic() > ends:
            break


def _claim_first(runs: QuerySet[Run]) -> list[Claim]:
    for pk in runs.values_list("pk", flat=True):  # loading every row would be slow in a crowd
        run = Run.objects.defer("log", "plots").filter(pk=pk).first()
        if run and (claims := claim_group(run)):
            if run.reached_ts is None:
                queue.note_moving(timezone.now())
            return claims
    return []


def _checkpoint_and_stop(group: RunGroup) -> bool:
    group.checkpoint(force=True)
    return False


def _run(
    claims: list[Claim], now: datetime | None, should_continue: Callable[[RunGroup], bool]
) -> str:
    """`should_continue` is asked after each slice. Returns the platform's failure, if any."""
    try:
        tape = SharedTape(StoredTape(claims[0].run.tape))
        heartbeat = Heartbeat(*(claim.lease for claim in claims))
        with heartbeat.in_background(), RunGroup(claims, tape) as group:
            sealed_ts = claims[0].run.tape.sealed_ts
            while not _run_time_slice(group, sealed_ts, now) and should_continue(group):
                pass
    except (Dismissed, LeaseLost) as why:
        logger.info("Run %s was left: %s", claims[0].run.pk, why)
    except Exception as error:
        logger.exception("Run %s failed, and will be recovered.", claims[0].run.pk)
        return describe(error)
    return ""


def _run_time_slice(group: RunGroup, sealed_ts: int, now: datetime | None) -> bool:
    """True once the group has ended or reached the last sealed second."""
    ends = time.monotonic() + TIME_SLICE_S
    while True:
        group.step(sealed_ts, now)
        if group.reached_ts is None or group.reached_ts >= sealed_ts:
            return True
        if time.monotonic() > ends:
            return False

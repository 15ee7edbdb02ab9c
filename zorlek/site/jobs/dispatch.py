"""Handing trials, recorded runs, shakedown replays and tape fetches to the clusters.

A task names no row: it takes whatever has waited longest. So a lost task loses no work, and a
duplicate finds nothing to do.
"""

from collections.abc import Callable
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django_q.models import OrmQ
from django_q.tasks import async_task

from arena.pending_tapes.jobs import due_fetches, fetch_next
from arena.runs import queue, shakedown, versions
from arena.runs.execution import recorded
from arena.runs.schedule import schedule_runs
from ratings.jobs import lock_practice_seasons, refresh_season
from seasons.models import Season
from submissions.models import Version
from zorlek.site.operations.outages import last_up

MAX_QUEUED_TASKS = 8


def version_received(version: Version) -> None:
    """Have an upload tried now, without waiting for the scheduled job."""
    transaction.on_commit(lambda: enqueue(try_upload, "trials"), robust=True)


def start_due_work(now: datetime | None = None) -> None:
    schedule_runs(now, last_up())
    _queue_due_tasks()


def lock_practice(now: datetime | None = None) -> None:
    lock_practice_seasons(now or timezone.now(), last_up())


def try_upload() -> None:
    if versions.try_next():
        _queue_due_tasks()


def run_or_replay() -> None:
    # Replays first: a season may be waiting on one to go live.
    if shakedown.replay_next():
        start_due_work()
    elif recorded.run_next(on_left=_refresh_if_last):
        _queue_due_tasks()


def _refresh_if_last(season: Season) -> None:
    """A refresh reads every entry, so while more runs are queued the minutely job does it."""
    if not queue.recorded_runs(timezone.now()).filter(tape__season=season).exists():
        refresh_season(season.pk)


def _queue_due_tasks() -> None:
    now = timezone.now()
    if not queue.unstarted_runs(now).exists():
        queue.note_moving(now)
    long_work = queue.recorded_runs(now).count() + queue.shakedown_replays(now).count()
    ensure_queued(try_upload, "trials", queue.versions(now).count())
    ensure_queued(run_or_replay, "long", long_work)
    ensure_queued(fetch_next, "long", due_fetches(now).count())


def ensure_queued(task: Callable[[], object], cluster: str, due: int) -> None:
    """Have a task waiting for each piece of work that is due, up to a few."""
    waiting = sum(row.group() == task.__name__ for row in OrmQ.objects.filter(key=cluster))
    for _ in range(min(due, MAX_QUEUED_TASKS) - waiting):
        enqueue(task, cluster)


def enqueue(task: Callable[[], object], cluster: str) -> None:
    async_task(f"{task.__module__}.{task.__name__}", cluster=cluster, group=task.__name__)

"""Whether the clusters are alive, and their work is getting done."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Min
from django_q.models import Task

from arena.runs.queue import UNTRIED
from submissions.mail import STALE_AFTER
from submissions.models import Notice, Version
from zorlek.site.jobs.health import clusters
from zorlek.site.operations.checks import Check, count, span

PURPOSES = {"short": "Boards and mail", "trials": "Trial runs", "long": "Recorded runs and replays"}
LONG_WAIT = timedelta(minutes=30)
RECENT = timedelta(hours=4)
FAILURES_IN_A_ROW = 3


def worker_checks(now: datetime) -> Iterator[Check]:
    for cluster in clusters(now):
        name = f"Workers: {PURPOSES.get(cluster.name, cluster.name).lower()}"
        waiting = f"with {count(cluster.waiting, 'task')} waiting."
        if cluster.alive:
            yield Check(name, "ok", f"Running, {waiting}")
        else:
            advice = f"Check that `zorlek serve` runs the {cluster.name} cluster."
            yield Check(name, "fault", f"Not running, {waiting}", advice)
    yield _jobs(now)
    yield _uploads(now)
    if settings.SENDS_MAIL:
        yield _mail(now)


def _jobs(now: datetime) -> Check:
    turns: dict[str, list[Task]] = defaultdict(list)
    for task in Task.objects.filter(stopped__gt=now - RECENT).only("func", "success"):
        turns[task.func].append(task)  # the latest first
    failing = sorted(
        job
        for job, tasks in turns.items()
        if sum(not task.success for task in tasks[:FAILURES_IN_A_ROW]) == FAILURES_IN_A_ROW
    )
    if not failing:
        return Check("Timetable", "ok", "No job keeps failing.")
    advice = f"{', '.join(failing)}. The tracebacks are in admin, under Failed tasks."
    return Check("Timetable", "fault", f"{count(len(failing), 'job')} failing each time.", advice)


def _uploads(now: datetime) -> Check:
    untried = Version.objects.filter(status__in=UNTRIED)
    oldest = untried.aggregate(at=Min("received_at"))["at"]
    if oldest is None:
        return Check("Uploads", "ok", "None is waiting.")
    wait = now - oldest
    summary = f"{untried.count():,} to try, the oldest for {span(wait.total_seconds())}."
    return Check("Uploads", "warning" if wait > LONG_WAIT else "ok", summary)


def _mail(now: datetime) -> Check:
    due = (now - STALE_AFTER, now - LONG_WAIT)
    late = Notice.objects.filter(mailed_at=None, created_at__range=due, user__is_active=True)
    if number := late.exclude(user__email="").count():
        summary = f"{count(number, 'notice')} delayed. Dashboards show them already."
        return Check("Mail", "warning", summary, "The log of the short cluster says why.")
    return Check("Mail", "ok", "None is delayed.")

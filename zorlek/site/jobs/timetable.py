"""Every recurring job. Each finds its own unfinished work, so a missed run loses nothing."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone
from django_q.models import Failure, Schedule

from seasons.rules import MINUTE
from zorlek.site.models import RequestCount, Try

HOURLY = 60
DAILY = 24 * 60
PREFIX = "Zorlek: "

KEEP_FAILURES = timedelta(days=14)
KEEP_TRIES = timedelta(days=1)


class Job(NamedTuple):
    name: str
    function: str
    minutes: int = 1
    cluster: str = "short"


TIMETABLE = (
    Job("prepare feeds", "arena.feeds.jobs.prepare_feeds"),
    Job("start due work", "zorlek.site.jobs.dispatch.start_due_work"),
    Job("start tries", "zorlek.site.entries.editor.tries.start_waiting"),
    Job("follow chains", "arena.algorand.jobs.follow_chains"),
    Job("refresh standings", "ratings.jobs.refresh_standings"),
    Job("rate seasons", "ratings.jobs.rate_seasons"),
    Job("lock practice seasons", "zorlek.site.jobs.dispatch.lock_practice"),
    Job("close seasons", "ratings.appeals.jobs.close_seasons"),
    Job("watch for faults", "zorlek.site.operations.alerts.watch"),
    Job("broadcast", "zorlek.site.organising.broadcasts.broadcast"),
    Job("send mail", "submissions.notices.send_mail"),
    Job("find outages", "arena.tape_store.hashes.update_coverage"),
    Job("refresh prices", "zorlek.site.prices.refresh_prices"),
    Job("note places", "zorlek.site.seasons.race.note_places", 10),
    Job("compact journals", "arena.runs.journals.compact_journals", 5),
    Job("grow forward tapes", "arena.feeds.forward.grow_tapes", 10, "long"),
    Job("thin valuations", "arena.runs.valuations.thin_valuations", HOURLY),
    Job("refresh charts", "zorlek.site.runs.chart_cache.refresh_charts", HOURLY, "long"),
    Job("build downloads", "zorlek.site.runs.downloads.build_downloads", 15, "long"),
    Job("screen entries", "submissions.screening.screen_entries", HOURLY, "long"),
    Job("compact tapes", "arena.tape_store.compaction.compact_tapes", HOURLY, "long"),
    Job("sweep checkpoints", "arena.runs.checkpoints.sweep_checkpoints", HOURLY),
    Job("screen runs", "arena.runs.screening.screen_runs", DAILY, "long"),
    Job("tidy up", "zorlek.site.jobs.timetable.tidy_up", DAILY),
)


@transaction.atomic
def install(now: datetime) -> None:
    """Make the stored schedules match. A maintainer's own schedules are left alone."""
    names = [PREFIX + job.name for job in TIMETABLE]
    Schedule.objects.filter(name__startswith=PREFIX).exclude(name__in=names).delete()
    for name, job in zip(names, TIMETABLE, strict=True):
        fields = {
            "func": job.function,
            "schedule_type": Schedule.MINUTES,
            "minutes": job.minutes,
            "cluster": job.cluster,
        }
        Schedule.objects.update_or_create(
            name=name, defaults=fields, create_defaults=fields | {"next_run": now}
        )


def skip_missed_turns(now: datetime) -> None:
    """django-q2 steps through each missed time, holding SQLite's write lock all the while."""
    Schedule.objects.filter(name__startswith=PREFIX, next_run__lt=now).update(next_run=now)


def tidy_up(now: datetime | None = None) -> None:
    """Drop what would grow for ever: sessions, request counts, tries and failures' reports."""
    now = now or timezone.now()
    call_command("clearsessions")
    RequestCount.objects.filter(minute__lt=now.timestamp() // MINUTE).delete()
    Try.objects.filter(created_at__lt=now - KEEP_TRIES).delete()
    Failure.objects.filter(stopped__lt=now - KEEP_FAILURES).delete()

"""Every recurring job. Each finds its own unfinished work, so a missed turn loses nothing."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django_q.models import Schedule

HOURLY = 60
DAILY = 24 * 60
PREFIX = "Zorlek: "


class Job(NamedTuple):
    name: str
    function: str
    minutes: int = 1
    cluster: str = "short"


TIMETABLE = (
    Job("prepare feeds", "arena.polymarket.jobs.prepare_feeds"),
    Job("start due work", "zorlek.site.jobs.dispatch.start_due_work"),
    Job("follow chains", "arena.algorand.jobs.follow_chains"),
    Job("refresh standings", "ratings.jobs.refresh_standings"),
    Job("rate seasons", "ratings.jobs.rate_seasons"),
    Job("close seasons", "ratings.appeals.jobs.close_seasons"),
    Job("watch for faults", "zorlek.site.operations.alerts.watch"),
    Job("send mail", "submissions.mail.send_mail"),
    Job("find outages", "arena.tapes.publishing.update_coverage"),
    Job("compact journals", "arena.runs.compaction.compact_journals", 5),
    Job("thin valuations", "arena.runs.thinning.thin_valuations", HOURLY),
    Job("sketch runs", "zorlek.site.runs.sketching.sketch_runs", HOURLY, "long"),
    Job("screen entries", "submissions.screening.screen_entries", HOURLY, "long"),
    Job("compact tapes", "arena.tapes.compaction.compact_tapes", HOURLY, "long"),
    Job("screen runs", "arena.screening.screen_runs", DAILY, "long"),
    Job("tidy up", "zorlek.site.jobs.tidying.tidy_up", DAILY),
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

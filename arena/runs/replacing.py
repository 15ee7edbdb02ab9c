"""What a new active version does to the runs of the one before it."""

from datetime import datetime

from django.db.models import F

from arena.models import Run
from seasons.models import Feed
from submissions import conduct
from submissions.models import Entry, Version

# All that a run keeps when it starts over.
IDENTITY = {"id", "entry", "version", "tape", "desk", "seed", "attempt", "created_at"}


def activate(entry: Entry, version: Version, now: datetime) -> None:
    """Call it in a transaction that has locked `entry`."""
    if entry.active_version_id == version.pk:
        return
    entry.active_version = version
    entry.save(update_fields=["active_version"])
    others = entry.runs.exclude(version=version)
    others.filter(status__in=Run.UNFINISHED).update(status=Run.Status.REPLACED)
    earlier = entry.runs.filter(version=version, counts=False)
    if entry.season.feed == Feed.PRACTICE:
        _forgive(entry, version, now)
    else:
        earlier = earlier.filter(status=Run.Status.REPLACED)  # a failed shakedown stays failed
    for run in earlier:
        _start_over(run, now)


def _forgive(entry: Entry, version: Version, now: datetime) -> None:
    """In practice, a trigger is held against the version and not against the builder."""
    automatic = entry.disqualifications.in_force().filter(decided_by=None).first()
    if automatic is None:
        return
    if entry.runs.filter(stopped_by=automatic).update(stopped_by=None, counts=False):
        entry.valuations.all().delete()
    conduct.reinstate(
        entry, f"Version {version} replaces the one that broke the rule.", now, by=None
    )


def _start_over(run: Run, now: datetime) -> None:
    """A builder has gone back to an earlier version, whose run counts for nothing any more."""
    progress = [field for field in Run._meta.concrete_fields if field.name not in IDENTITY]
    fields = {field.name: field.get_default() for field in progress}
    Run.objects.filter(pk=run.pk).update(attempt=F("attempt") + 1, created_at=now, **fields)
    run.segments.all().delete()
    run.trades.all().delete()
    run.shakedown_replays.all().delete()

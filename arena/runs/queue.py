"""The work that is waiting for a worker or a host, oldest first."""

from datetime import datetime, timedelta

from django.core.cache import cache
from django.db.models import F, Min, Q, QuerySet

from arena.models import Run, ShakedownReplay
from seasons.feeds import LIVE_FEEDS
from submissions.models import Version
from zorlek.lib.leases import unleased

UNTRIED = (Version.Status.QUEUED, Version.Status.TRYING)
_MOVED_AT = "recorded-runs:moved-at"


def versions(now: datetime) -> QuerySet[Version]:
    return Version.objects.filter(unleased(now), status__in=UNTRIED).order_by("received_at", "pk")


def recorded_runs(now: datetime) -> QuerySet[Run]:
    """A forward season's tape grows each day, and its runs wait once they have caught up."""
    waits = Q(tape__sealed_ts__lt=F("tape__last_ts")) & (
        Q(reached_ts__gte=F("tape__sealed_ts"), reached_ts__isnull=False)
        | Q(tape__sealed_ts__lt=F("tape__first_ts"))
    )
    return _runs(now).exclude(tape__season__feed__in=LIVE_FEEDS).exclude(waits)


def unstarted_runs(now: datetime) -> QuerySet[Run]:
    """Runs that have not started, with the shortest projected time first."""
    quickest = F("version__projected_seconds").asc(nulls_first=True)
    return recorded_runs(now).filter(reached_ts=None, failure="").order_by(quickest, "pk")


def note_moving(now: datetime) -> None:
    """Record that the queue is moving: a run has just started, or none is waiting."""
    cache.set(_MOVED_AT, now, timeout=None)


def standstill(now: datetime) -> timedelta:
    """For how long runs have been waiting with none of them starting."""
    oldest = unstarted_runs(now).aggregate(at=Min("created_at"))["at"]
    return now - max(oldest, cache.get(_MOVED_AT, oldest)) if oldest else timedelta()


def live_runs(now: datetime) -> QuerySet[Run]:
    return _runs(now).filter(
        tape__season__feed__in=LIVE_FEEDS, tape__sealed_ts__gte=F("tape__first_ts")
    )


def shakedown_replays(now: datetime) -> QuerySet[ShakedownReplay]:
    return ShakedownReplay.objects.filter(unleased(now), finished_at=None).order_by("pk")


def position(work: Version | Run) -> int | None:
    """1 for the next to be taken. None once it has started; a live run has no queue."""
    if isinstance(work, Version):
        if work.status != Version.Status.QUEUED:
            return None
        earlier = Version.objects.filter(status=work.status, received_at__lt=work.received_at)
        return earlier.count() + 1
    if work.status != Run.Status.QUEUED or work.tape.season.has_live_feed:
        return None
    waiting = Run.objects.filter(status=work.status).exclude(tape__season__feed__in=LIVE_FEEDS)
    ahead = waiting.filter(created_at__lt=work.created_at)
    return (ahead | waiting.filter(created_at=work.created_at, pk__lt=work.pk)).count() + 1


def _runs(now: datetime) -> QuerySet[Run]:
    return Run.objects.filter(unleased(now), status__in=Run.ACTIVE).order_by("created_at", "pk")

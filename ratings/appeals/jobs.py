"""Background jobs that close seasons and run audits."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django_q.tasks import async_task

from ratings.appeals import audits, closing, replays
from ratings.appeals.models import Audit, Closing
from ratings.jobs import for_each_season
from seasons.feeds import WITH_APPEALS
from seasons.models import Season
from zorlek.lib.leases import unleased

RESEND_AFTER = timedelta(minutes=15)


def close_seasons(now: datetime | None = None) -> None:
    now = now or timezone.now()
    started = Season.objects.filter(feed__in=WITH_APPEALS, live_starts__lte=now)
    try:
        for_each_season(started.filter(cancelled_at=None), _advance, now)
    finally:
        _dispatch(now)


def run_audit(pk: int) -> None:
    if audit := replays.perform(pk, timezone.now):
        closing.review(audit.entry.season, timezone.now())


def _advance(season: Season, now: datetime) -> None:
    if now < season.closes:
        audits.queue_early(season, now)
        return
    final = Closing.objects.filter(season=season, finalised_at__isnull=False).first()
    if final is None or closing.is_outdated(final):
        closing.review(season, now)


def _dispatch(now: datetime) -> None:
    """A task can be lost and a worker can die, so a replay that nobody holds is sent again."""
    unsent = Q(dispatched_at=None) | Q(dispatched_at__lte=now - RESEND_AFTER)
    waiting = Audit.objects.filter(unsent, unleased(now), finished_at=None)
    for pk in list(waiting.values_list("pk", flat=True)):
        if waiting.filter(pk=pk).update(dispatched_at=now):
            async_task("ratings.appeals.jobs.run_audit", pk, cluster="long")

"""Scheduled jobs for standings. Each is safe to run twice or to stop halfway."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from arena.runs import progress
from arena.runs.schedule import UPLOADS_IN_FLIGHT
from ratings import standings
from ratings.models import Revision
from seasons.feeds import PRACTICE_FEEDS
from seasons.formats import WITH_MATCHES
from seasons.models import Season


def refresh_standings(now: datetime | None = None) -> None:
    """Each minute: PnL, composite scores, match counts and highlights."""
    for_each_season(_unlocked(now), partial(standings.refresh, rate=False), now)


def lock_practice_seasons(now: datetime, site_up_at: datetime | None = None) -> None:
    """They have no audits or appeals, so their standings lock as soon as the last run ends.

    A deadline that passes while the site is down will be extended, so it does not count.
    """
    up_until = min(now, site_up_at - UPLOADS_IN_FLIGHT) if site_up_at else now
    closed = Season.objects.filter(feed__in=PRACTICE_FEEDS, closes__lte=up_until)
    for_each_season(closed, partial(_lock_practice, up_until=up_until), now)


def rate_seasons(now: datetime | None = None) -> None:
    """Rate finished days. It runs each minute, since runs pass midnight at different times."""
    for_each_season(_unlocked(now).filter(format__in=WITH_MATCHES), standings.rate_days, now)


def refresh_season(season_id: int) -> None:
    """Put a run that has just ended on the boards without waiting for the minute."""
    standings.refresh(Season.objects.get(pk=season_id), timezone.now())


def _lock_practice(season: Season, now: datetime, up_until: datetime) -> None:
    revision = standings.latest(season)
    if revision is None or not revision.locked_at:
        if progress.is_complete(season, up_until):
            standings.lock(season, now)
    elif standings.is_outdated(season) and progress.is_complete(season, now):
        standings.revise(season, "A maintainer disqualified or reinstated a bot.", now)


def _unlocked(now: datetime | None) -> QuerySet[Season]:
    opened = Season.objects.filter(window_opens__lte=now or timezone.now(), entries__isnull=False)
    locked = Revision.objects.current().exclude(locked_at=None).values("season")
    return opened.filter(cancelled_at=None).exclude(pk__in=locked).distinct()


def for_each_season(
    seasons: Iterable[Season], work: Callable[[Season, datetime], object], now: datetime | None
) -> None:
    """Do the work for every season even if one fails, then raise the failures."""
    faults = []
    for season in seasons:
        try:
            work(season, now or timezone.now())
        except Exception as fault:
            fault.add_note(f"In season {season.slug}.")
            faults.append(fault)
    if faults:
        raise ExceptionGroup("The job failed for some seasons.", faults)

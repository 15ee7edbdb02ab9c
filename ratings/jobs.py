"""Scheduled jobs for standings. Each is safe to run twice or to stop halfway."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from ratings import standings
from seasons.formats import WITH_MATCHES
from seasons.models import Season


def refresh_standings(now: datetime | None = None) -> None:
    """Each minute: PnL, composite scores, match counts and highlights."""
    _for_each(_unlocked(now), partial(standings.refresh, rate=False), now)


def rate_seasons(now: datetime | None = None) -> None:
    """Rate finished days. It runs each minute, since runs pass midnight at different times."""
    _for_each(_unlocked(now).filter(format__in=WITH_MATCHES), standings.rate_days, now)


def refresh_season(season_id: int, now: datetime | None = None) -> None:
    """Put a run that has just ended on the boards without waiting for the minute."""
    standings.refresh(Season.objects.get(pk=season_id), now or timezone.now())


def _unlocked(now: datetime | None) -> QuerySet[Season]:
    opened = Season.objects.filter(window_opens__lte=now or timezone.now(), entries__isnull=False)
    return opened.exclude(revisions__locked_at__isnull=False).distinct()


def _for_each(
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
        raise ExceptionGroup("Some standings were not updated.", faults)

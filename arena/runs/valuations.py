"""Thins valuations: one a minute is kept for a day, and one an hour permanently."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from django.utils import timezone

from arena.models import Valuation
from seasons.feeds import LIVE_FEEDS
from seasons.rules import DAY, HOUR
from submissions.models import Entry

BATCH = 900  # SQLite limits a query's parameters


def surplus(times: Sequence[int], latest: int) -> set[int]:
    """Of these sorted seconds, all but the first, each hour's last, and those of the last day."""
    # An hour more than a day, so that the 24-hour slice always finds its starting minute.
    fine_from = latest - DAY - HOUR
    return {
        ts
        for ts, following in pairwise(times[1:])
        if following <= fine_from and ts // HOUR == following // HOUR
    }


def thin_valuations(now: datetime | None = None) -> None:
    """Recorded runs are thinned as they are written, so this is for live and chain seasons."""
    recently = (now or timezone.now()) - timedelta(days=30)
    entries = Entry.objects.filter(season__feed__in=LIVE_FEEDS, season__closes__gt=recently)
    for entry_id in list(entries.values_list("pk", flat=True)):
        valuations = Valuation.objects.filter(entry=entry_id)
        times = list(valuations.order_by("ts").values_list("ts", flat=True))
        spare = sorted(surplus(times, times[-1])) if times else []
        for start in range(0, len(spare), BATCH):
            valuations.filter(ts__in=spare[start : start + BATCH]).delete()

"""How often an open page polls for changes."""

from datetime import datetime

from ratings.models import Revision
from seasons.models import Season

CATCHING_UP_SECONDS, LIVE_SECONDS, WAITING_SECONDS = 5, 15, 60


def seconds_for(season: Season, now: datetime) -> int:
    """0 once the season has nothing more to show."""
    if season.cancelled_at:
        return 0
    if now < season.closes:
        is_under_way = season.is_practice or now >= season.window_closes
        return LIVE_SECONDS if is_under_way else WAITING_SECONDS
    if awaits_lock(season, now):
        return LIVE_SECONDS
    return WAITING_SECONDS if now < season.appeals_close and not season.is_practice else 0


def awaits_lock(season: Season, now: datetime) -> bool:
    """Whether it has closed, and its last runs or its standings are still being finished."""
    if season.cancelled_at or now < season.closes:
        return False
    return not Revision.objects.current().filter(season=season).exclude(locked_at=None).exists()

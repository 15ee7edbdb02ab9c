"""What a maintainer may no longer change about a season."""

from datetime import datetime, timedelta

from seasons.models import Feed, Season
from seasons.presets import CALENDAR

# Builders enter on the strength of these.
TERMS = ("slug", "format", "feed", "settings", "prize_pool", "prize_split", "sponsor")
# A live season's tapes are laid out from its dates, shortly before the first of them starts.
FEED_NOTICE = timedelta(minutes=10)


def frozen_fields(season: Season, now: datetime) -> set[str]:
    if not season.is_frozen(now):
        return set()
    passed = {name for name in CALENDAR if getattr(season, name) <= now}
    if season.feed == Feed.LIVE and now >= season.window_closes - FEED_NOTICE:
        passed |= {"window_closes", "live_starts", "closes"}
    return {*TERMS, *passed}

"""Telling a season's entrants something. A job sends each announcement on by mail and Discord."""

from datetime import datetime

from django.contrib.auth.models import User

from seasons.models import Announcement, Season


def put_on_record(
    season: Season, title: str, body: str, now: datetime, by: User | None = None
) -> Announcement:
    """Announce a change to the season. Unlike a maintainer's own, it can never be edited."""
    return season.announcements.create(
        title=title[:120], body=body, on_record=True, by=by, created_at=now
    )

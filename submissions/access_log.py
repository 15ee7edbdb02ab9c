"""Maintainers' access to bots' source, which is refused to entrants, and the log of it."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User

from seasons.feeds import WITH_APPEALS
from seasons.models import Access, Season
from submissions.entries import is_entrant, is_member
from submissions.models import Entry
from zorlek.lib.web import Forbidden

REPEATS_AFTER = timedelta(minutes=10)  # reloading a page adds no row


def check_and_log_source_access(entry: Entry, user: User, detail: str, now: datetime) -> None:
    """Call it before showing a maintainer an entry's code or what that code printed."""
    if entry.is_baseline or is_member(entry, user):
        return
    # A bot's code is often the same in all its seasons.
    unfinished = Season.objects.filter(entries__bot=entry.bot_id, appeals_close__gt=now)
    seasons = [entry.season, *unfinished.exclude(pk=entry.season_id).filter(feed__in=WITH_APPEALS)]
    for season in seasons:
        if is_entrant(user, season):
            raise Forbidden(f"You are entered in {season}, so you may not read a rival's source.")
    for season in seasons:
        log_access(season, user, Access.Kind.SOURCE, detail, now)


def log_access(
    season: Season, user: User, kind: str, detail: str, now: datetime, sha256: str = ""
) -> None:
    fields = {"user": user, "kind": kind, "detail": detail[:300], "sha256": sha256}
    if not season.accesses.filter(**fields, at__gt=now - REPEATS_AFTER).exists():
        season.accesses.create(**fields, at=now)

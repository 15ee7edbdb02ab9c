"""Maintainers' access to hidden tapes and to bots' source: refused to entrants, else logged."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet

from seasons.models import Access, Feed, Season
from submissions.entries import is_entrant, is_member
from submissions.models import Entry
from zorlek.lib.web import Forbidden

REPEATS_AFTER = timedelta(minutes=10)  # reloading a page adds no row


def look_at_tape(season: Season, user: User, detail: str, now: datetime, sha256: str = "") -> None:
    """Call it before showing a maintainer anything of the season's deciding tape."""
    if not season.hides_tape(now):
        return
    if is_entrant(user, season):
        raise Forbidden(f"You are entered in {season}, so you may not see its hidden tape.")
    _log(season, user, Access.Kind.TAPE, detail, now, sha256)


def look_at_source(entry: Entry, user: User, detail: str, now: datetime) -> None:
    """Call it before showing a maintainer an entry's code or what that code printed."""
    if entry.is_baseline or is_member(entry, user):
        return
    # A bot's code is often the same in all its seasons.
    unfinished = Season.objects.filter(entries__bot=entry.bot_id, appeals_close__gt=now)
    seasons = [entry.season, *unfinished.exclude(pk=entry.season_id).exclude(feed=Feed.PRACTICE)]
    for season in seasons:
        if is_entrant(user, season):
            raise Forbidden(f"You are entered in {season}, so you may not read a rival's source.")
    for season in seasons:
        _log(season, user, Access.Kind.SOURCE, detail, now)


def hidden_from(user: User, now: datetime) -> QuerySet[Season]:
    """The seasons whose tape this maintainer may not see."""
    entered = Q(entries__members__user=user) | Q(entries__bot__owner=user)
    unclosed = Q(closes__gt=now) | Q(cancelled_at__lt=F("closes"))
    return Season.objects.filter(entered, unclosed, feed=Feed.RECORDED, forward=False)


def _log(
    season: Season, user: User, kind: str, detail: str, now: datetime, sha256: str = ""
) -> None:
    fields = {"user": user, "kind": kind, "detail": detail[:300], "sha256": sha256}
    if not season.accesses.filter(**fields, at__gt=now - REPEATS_AFTER).exists():
        season.accesses.create(**fields, at=now)

"""A later deadline for one team or person in a recorded season."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from arena.runs.retirement import discard
from arena.tape_store.overlap import recheck
from seasons.models import Season
from submissions.conduct import require_impartial
from submissions.entries import entry_of
from submissions.models import Entry
from submissions.notices import notify, notify_team
from zorlek.lib.errors import Refused


@transaction.atomic
def extend(entry: Entry, until: datetime | None, by: User, now: datetime) -> None:
    """None takes an extension back. A run on the hidden tape is discarded, and made again later."""
    season = entry.season
    _check(season, until, by, now)
    if entry.is_baseline:
        raise Refused("A baseline uploads nothing, so it needs no extension.")
    entry.extended_until = until
    entry.save(update_fields=["extended_until"])
    if until is not None:
        recheck(season, now)
        entry.standings.filter(revision__locked_at=None).delete()
        discard(entry.runs.filter(counts=True), "Its deadline is extended, so it runs again.", now)
    key = f"extended:{entry.pk}:{now.timestamp()}"
    notify_team(entry, key, f"The deadline of {entry} has changed", _sentence(season, until), now)


@transaction.atomic
def extend_for(user: User, season: Season, until: datetime | None, by: User, now: datetime) -> None:
    """Someone with no entry is admitted, and the entry that they make takes the extension."""
    if entry := entry_of(season, user):
        extend(entry, until, by, now)
        return
    _check(season, until, by, now)
    if user == by:
        raise Refused("Another maintainer must extend your own deadline.")
    if until is not None:
        season.admissions.get_or_create(user=user, defaults={"admitted_at": now})
    season.admissions.filter(user=user).update(extended_until=until)
    if until is not None:
        recheck(season, now)
    key, link = f"extended:{season.slug}:{now.timestamp()}", reverse("submit", args=[season.slug])
    subject = f"Your deadline in {season} has changed"
    notify([user.pk], key, subject, _sentence(season, until), now, link)


def _sentence(season: Season, until: datetime | None) -> str:
    return f"You may upload until {until or season.window_closes:%Y-%m-%d %H:%M} UTC."


def _check(season: Season, until: datetime | None, by: User, now: datetime) -> None:
    season.lock_row()
    require_impartial(by, season)
    if not season.has_secret_tape:
        raise Refused("Only a team in a season with a hidden tape can have an extension.")
    if now >= season.closes:
        raise Refused(f"{season} has closed, and its tape is public.")
    if until is None:
        return
    if until <= max(now, season.window_closes):
        raise Refused("An extension ends in the future, and after the window closes.")
    if until >= season.closes:
        raise Refused(
            f"The tape becomes public at {season.closes:%Y-%m-%d %H:%M} UTC, so an extension must "
            "end before then. For a longer one, move the season's Closes first."
        )
    if season.traits.has_desk and season.entries.filter(runs__counts=True).exists():
        raise Refused("An arena's bots run together, and these have started.")

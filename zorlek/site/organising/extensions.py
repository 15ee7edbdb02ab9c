"""A later deadline for one entry of a recorded season."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.runs.retirement import discard
from submissions.conduct import require_impartial
from submissions.models import Entry
from submissions.notices import notify_team
from zorlek.lib.errors import Refused


@transaction.atomic
def extend(entry: Entry, until: datetime | None, by: User, now: datetime) -> None:
    """None takes an extension back. A run on the hidden tape is discarded, and made again later."""
    season = entry.season
    season.take_turn()
    require_impartial(by, season)
    if not season.has_secret_tape or entry.is_baseline:
        raise Refused("Only a team in a season with a hidden tape can have an extension.")
    if now >= season.closes:
        raise Refused(f"{season} has closed, and its tape is public.")
    if until is not None:
        _check(entry, until, now)
        entry.standings.filter(revision__locked_at=None).delete()
        discard(entry.runs.filter(counts=True), "Its deadline is extended, so it runs again.", now)
    entry.extended_until = until
    entry.save(update_fields=["extended_until"])
    body = f"You may upload until {until or season.window_closes:%Y-%m-%d %H:%M} UTC."
    key = f"extended:{entry.pk}:{now.timestamp()}"
    notify_team(entry, key, f"The deadline of {entry} has changed", body, now)


def _check(entry: Entry, until: datetime, now: datetime) -> None:
    season = entry.season
    if until <= max(now, season.window_closes):
        raise Refused("An extension ends in the future, and after the window closes.")
    if until >= season.closes:
        raise Refused(
            f"The tape becomes public at {season.closes:%Y-%m-%d %H:%M} UTC, so an extension must "
            "end before then. For a longer one, move the season's Closes first."
        )
    if season.traits.has_desk and season.entries.filter(runs__counts=True).exists():
        raise Refused("An arena's bots run together, and these have started.")

"""Which uploads wait for their team to confirm them, and for how long."""

from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet

from arena.models import Run
from submissions.models import Entry, Version
from submissions.uploads import uploads_close

GRACE = timedelta(hours=1)  # after its trial, even if that passes the deadline


def should_hold(version: Version, entry: Entry) -> bool:
    """Whether a version that has just been accepted looks like a mistake that would cost a rank."""
    active = entry.active_version
    if active is None or active == version or not _is_sound(active, entry):
        return False
    return _tried_badly(version) or (not version.placed_orders and _places_orders(active))


def confirm_by(version: Version) -> datetime:
    deadline = uploads_close(version.entry)
    if version.held and version.held_until:
        return max(deadline, version.held_until)
    return deadline


def in_grace(now: datetime) -> QuerySet[Version]:
    """The held versions that can be confirmed now, whatever their deadline."""
    return Version.objects.filter(held=True, held_until__gt=now, entry__withdrawn_at=None)


def traded_well(entry: Entry) -> QuerySet[Run]:
    """The entry's runs that had fills, and reached their tape's end with no rule broken."""
    return entry.runs.filter(reached_ts=F("tape__last_ts"), reason="", fills__gt=0)


def _is_sound(active: Version, entry: Entry) -> bool:
    """Whether the active version works. A full run's outcome overrides its trial's."""
    failed = active.runs.filter(Q(reason__gt="") | Q(shakedown_replays__reason__gt=""))
    if entry.is_disqualified() or failed.filter(counts=False).exists():
        return False
    return not _tried_badly(active) or traded_well(entry).filter(version=active).exists()


def _tried_badly(version: Version) -> bool:
    return version.unreliable or version.mostly_invalid


def _places_orders(version: Version) -> bool:
    if version.placed_orders is None:  # it was tried before that was recorded
        return version.runs.filter(fills__gt=0).exists()
    return version.placed_orders

"""A maintainer's decision on a flag. It is made once, with a reason."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from submissions.conduct import disqualify, require_impartial
from submissions.entries import is_member
from submissions.models import Entry, Flag, Reason
from zorlek.errors import Refused


def dismiss(flag: Flag, because: str, now: datetime, *, by: User) -> None:
    _decide(flag, Flag.Status.DISMISSED, because, now, by)


@transaction.atomic
def uphold(flag: Flag, entries: Sequence[Entry], because: str, now: datetime, *, by: User) -> None:
    """Disqualifies `entries`, and `because` is then public."""
    if not set(entries) <= set(at_stake(flag)):
        raise Refused("This flag cannot disqualify that entry.")
    if at_stake(flag) and not entries:
        raise Refused("Choose which entry to disqualify.")
    _decide(flag, Flag.Status.UPHELD, because, now, by)
    for entry in entries:
        disqualify(entry, flag.kind, because.strip(), now, by=by)


def at_stake(flag: Flag) -> list[Entry]:
    """Whom upholding it can disqualify. Farming is answered by voiding matches instead."""
    return _concerned(flag) if flag.kind in Reason.values else []


def _concerned(flag: Flag) -> list[Entry]:
    return [flag.entry, flag.other] if flag.other else [flag.entry]


def _decide(flag: Flag, status: str, because: str, now: datetime, by: User) -> None:
    if not because.strip():
        raise Refused("A decision needs a written reason.")
    if any(is_member(entry, by) for entry in _concerned(flag)):
        raise Refused("This flag concerns your own entry, so another maintainer must decide it.")
    require_impartial(by, flag.entry.season)
    still_open = Flag.objects.filter(pk=flag.pk, status=Flag.Status.OPEN)
    if not still_open.update(
        status=status, decision=because.strip(), decided_by=by, decided_at=now
    ):
        raise Refused("This flag has been decided already.")
    flag.refresh_from_db()

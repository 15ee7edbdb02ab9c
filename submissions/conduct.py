"""Raise and decide flags; disqualify and reinstate entries. A flag is decided only once."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from seasons.models import Season
from submissions.entries import is_entrant, is_member
from submissions.models import Disqualification, Entry, Flag, Reason
from submissions.notices import notify_team
from zorlek.lib.errors import Refused
from zorlek.lib.web import Forbidden


def require_impartial(maintainer: User, season: Season) -> None:
    """Refuse a maintainer who is entered in the season, unless it is a practice season."""
    if not season.is_practice and is_entrant(maintainer, season):
        raise Forbidden(f"You are entered in {season}, so another maintainer must do that.")


def require_maintainer(user: User, season: Season) -> None:
    if not (user.is_active and user.is_staff):
        raise Refused("Only a maintainer may do that.")
    require_impartial(user, season)


def raise_flag(
    entry: Entry,
    kind: str,
    key: str,
    summary: str,
    now: datetime,
    *,
    other: Entry | None = None,
    evidence: dict[str, Any] | None = None,
) -> Flag:
    details = {"summary": summary, "other": other, "evidence": evidence or {}, "raised_at": now}
    return Flag.objects.get_or_create(entry=entry, kind=kind, key=key, defaults=details)[0]


@transaction.atomic
def disqualify(
    entry: Entry,
    reason: str,
    sentence: str,
    now: datetime,
    *,
    ts: int | None = None,
    by: User | None = None,
) -> Disqualification:
    """`by` is None when automatic. An entry that is already disqualified keeps its reason."""
    if by:
        require_impartial(by, entry.season)
    if not sentence.strip():
        raise Refused("A disqualification is public and needs a written reason.")
    details = {
        "reason": reason,
        "sentence": sentence,
        "ts": ts,
        "decided_by": by,
        "created_at": now,
    }
    record, _ = Disqualification.objects.get_or_create(
        entry=entry, reinstated_at=None, defaults=details
    )
    subject = f"{entry.bot} is disqualified from {entry.season}"
    notify_team(entry, f"disqualified:{record.pk}", subject, record.sentence, now)
    return record


@transaction.atomic
def reinstate(entry: Entry, because: str, now: datetime, *, by: User | None) -> None:
    if by:
        require_impartial(by, entry.season)
    if not because.strip():
        raise Refused("A reinstatement is public and needs a written reason.")
    record = entry.disqualifications.select_for_update().in_force().first()
    if record is None:
        raise Refused(f"{entry.bot} is not disqualified.")
    record.reinstated_at, record.reinstated_by, record.reinstated_because = now, by, because
    record.save()
    subject = f"{entry.bot} is reinstated in {entry.season}"
    notify_team(entry, f"reinstated:{record.pk}", subject, because, now)


def dismiss(flag: Flag, because: str, now: datetime, *, by: User) -> None:
    _decide(flag, Flag.Status.DISMISSED, because, now, by)


@transaction.atomic
def uphold(flag: Flag, entries: Sequence[Entry], because: str, now: datetime, *, by: User) -> None:
    """Uphold it and flags like it. Disqualifying any `entries` makes `because` public."""
    if not set(entries) <= set(disqualifiable(flag)):
        raise Refused("This flag cannot disqualify that entry.")
    if disqualifiable(flag) and not entries:
        raise Refused("Choose which entry to disqualify.")
    _decide(flag, Flag.Status.UPHELD, because, now, by)
    for entry in entries:
        disqualify(entry, flag.kind, because.strip(), now, by=by)
    rivals = [flag.other_id] if flag.other_id else []
    settle_flags(flag.entry, flag.kind, flag.decision, now, upheld=True, by=by, rivals=rivals)


def settle_flags(
    entry: Entry,
    kind: str,
    because: str,
    now: datetime,
    *,
    upheld: bool,
    by: User,
    rivals: Collection[int] = (),
) -> None:
    """Close the open flags that a ruling has answered.

    A flag about two bots is answered only by a ruling that names the other among its `rivals`.
    """
    about = Q(entry=entry, other=None) | Q(entry=entry, other__in=rivals)
    if upheld:
        about |= Q(entry__in=rivals, other=entry)
    Flag.objects.filter(about, kind=kind, status=Flag.Status.OPEN).update(
        status=Flag.Status.UPHELD if upheld else Flag.Status.DISMISSED,
        decision=because,
        decided_by=by,
        decided_at=now,
    )


def disqualifiable(flag: Flag) -> list[Entry]:
    """The entries that upholding can disqualify. None for farming, where matches are voided."""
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

"""Flags, disqualifications and reinstatements. Runs and standings read these facts."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from seasons.models import Feed, Season
from submissions.entries import is_entrant
from submissions.models import Disqualification, Entry, Flag
from submissions.notices import notify_team
from zorlek.errors import Refused


def require_impartial(maintainer: User, season: Season) -> None:
    """Nobody rules in a season that they could win. A practice season has nothing to win."""
    if season.feed != Feed.PRACTICE and is_entrant(maintainer, season):
        raise Refused(f"You are entered in {season}, so another maintainer must do that.")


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
    """`by` is None for an automatic trigger. An entry already out keeps its first reason."""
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

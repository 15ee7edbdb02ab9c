"""What a maintainer may rule without a panel. Each ruling is public, with its reason."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from arena.models import Trade
from ratings.appeals import audits, closing
from ratings.appeals.filing import matches_of
from ratings.appeals.models import Appeal, Audit, Decision
from ratings.matches import void as void_matches
from submissions import conduct
from submissions.conduct import require_maintainer
from submissions.models import Entry, Flag, Reason
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason


@transaction.atomic
def disqualify(entry: Entry, rule: str, reason: str, by: User, now: datetime) -> Decision:
    decision = record(entry, Decision.Kind.DISQUALIFY, reason, by, now)
    if rule not in Reason.values:
        raise Refused("Name the rule that the bot broke.")
    if entry.is_disqualified():
        raise Refused(f"{entry.bot} is disqualified already.")
    conduct.disqualify(entry, rule, decision.reason, now, by=by)
    conduct.settle_flags(entry, rule, decision.reason, now, upheld=True, by=by)
    closing.review(entry.season, now)
    return decision


@transaction.atomic
def uphold(flag: Flag, entries: Sequence[Entry], reason: str, by: User, now: datetime) -> None:
    """Uphold a flag, and disqualify `entries` for it."""
    flag.entry.season.lock_row()
    newly_disqualified = [entry for entry in entries if not entry.is_disqualified()]
    conduct.uphold(flag, entries, reason, now, by=by)
    for entry in newly_disqualified:
        record(entry, Decision.Kind.DISQUALIFY, reason, by, now)
    for season in {entry.season for entry in newly_disqualified}:
        closing.review(season, now)


@transaction.atomic
def reinstate(entry: Entry, reason: str, by: User, now: datetime) -> Decision:
    decision = record(entry, Decision.Kind.REINSTATE, reason, by, now)
    conduct.reinstate(entry, decision.reason, now, by=by)
    closing.review(entry.season, now)
    return decision


@transaction.atomic
def void(
    entry: Entry,
    reason: str,
    by: User,
    now: datetime,
    *,
    matches: Collection[int] = (),
    opponent: Entry | None = None,
) -> Decision:
    """Void these matches of the entry's, and all that it played against `opponent`."""
    decision = record(entry, Decision.Kind.VOID, reason, by, now)
    trades = matches_of(entry, matches)
    if opponent:
        pair = [entry, opponent]
        trades |= Trade.objects.filter(entry__in=pair, counterparty__in=pair)
    if not void_matches(trades, decision.reason, now):
        raise Refused("That names no match that still stands.")
    closing.review(entry.season, now)
    return decision


@transaction.atomic
def excuse(audit: Audit, reason: str, by: User, now: datetime) -> Decision:
    """Let a result stand although its replay failed, or cannot be run through our own fault."""
    decision = record(audit.entry, Decision.Kind.EXCUSE, reason, by, now)
    audit = Audit.objects.select_for_update().get(pk=audit.pk)
    if not audit.is_excusable:
        raise Refused("Only a replay that failed, or that we are unable to run, can be excused.")
    Audit.objects.filter(pk=audit.pk).update(
        status=Audit.Status.EXCUSED,
        finished_at=audit.finished_at or now,
        journal_hash=audits.audited_hash(audit.entry),
        summary=f"{audit.summary or 'The replay could not be run.'} Excused: {decision.reason}",
        attempt=F("attempt") + 1,  # ends any attempt that is still running
        lease_until=None,
    )
    closing.review(audit.entry.season, now)
    return decision


def record(
    entry: Entry, kind: str, reason: str, by: User, now: datetime, appeal: Appeal | None = None
) -> Decision:
    entry.season.lock_row()
    require_maintainer(by, entry.season)
    reason = require_reason(reason, "The reason for a decision")
    return Decision.objects.create(
        entry=entry, appeal=appeal, kind=kind, reason=reason, by=by, decided_at=now
    )

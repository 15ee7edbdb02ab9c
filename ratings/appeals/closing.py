"""Takes a season from its close to final results: lock the standings, revise them, and audit."""

from datetime import datetime

from django.db import transaction
from django.db.models import Max, QuerySet

from arena.runs import progress
from ratings import standings
from ratings.appeals import audits
from ratings.appeals.models import Appeal, Closing, Decision
from ratings.appeals.prizes import split
from ratings.awards import grants
from ratings.models import Standing
from seasons.models import Season
from submissions.models import Disqualification


@transaction.atomic
def review(season: Season, now: datetime) -> None:
    """Take every step that is due. It is safe to call at any time, and any number of times."""
    if not season.feed_traits.has_appeals or now < season.closes:
        return
    season.lock_row()
    season.refresh_from_db(fields=["closes", "appeals_close", "cancelled_at"])
    if season.cancelled_at or not season.has_closed(now):
        return
    closing = Closing.objects.filter(season=season).first()
    # A reinstated bot first runs on to the close, and the standings wait for it.
    if not progress.is_complete(season, now):
        return
    if closing is None:
        closing = _lock(season, now)
    elif is_outdated(closing):
        _revise(closing, now)
    audits.queue(season, now)
    if closing.finalised_at is None and not holds(season, now):
        grants.grant(season, now)
        closing.finalised_at = now
    closing.save()


def holds(season: Season, now: datetime) -> list[str]:
    """Sentences that say why the results are not final. Payouts wait until there are none."""
    closing = Closing.objects.filter(season=season).first()
    if season.cancelled_at:
        return ["The season is cancelled."]
    if season.awaits_tape(now):
        return ["The season is waiting for its tape."]
    if closing is None:
        return ["The standings are not locked yet."]
    reasons = []
    if now < season.appeals_close:
        reasons.append(f"Appeals may be filed until {season.appeals_close:%Y-%m-%d %H:%M} UTC.")
    if is_outdated(closing):
        reasons.append("A decision is waiting for the next revision of the standings.")
    if entries := audits.outstanding(season):
        names = ", ".join(entry.bot.name for entry in entries)
        reasons.append(f"Audits have not cleared for {names}.")
    open_appeals = Appeal.objects.filter(entry__season=season, status=Appeal.Status.OPEN)
    reasons += [f"Appeal {pk} is open." for pk in open_appeals.values_list("pk", flat=True)]
    return reasons


def is_outdated(closing: Closing) -> bool:
    return _decisions_since_revision(closing).exists() or standings.is_outdated(closing.season)


def _lock(season: Season, now: datetime) -> Closing:
    split.draft(standings.lock(season, now))
    return Closing.objects.create(season=season, locked_at=now, last_decision=_latest(season))


def _revise(closing: Closing, now: datetime) -> None:
    season = closing.season
    before = split.balances(season)
    revision = standings.revise(season, _explain(closing), now)
    closing.last_decision = _latest(season)
    if closing.released_at is None:
        split.draft(revision)
    else:
        split.reassign(season, before, now)
    if closing.finalised_at:
        grants.grant(season, now)


def _latest(season: Season) -> int:
    return Decision.objects.filter(entry__season=season).aggregate(pk=Max("pk"))["pk"] or 0


def _decisions_since_revision(closing: Closing) -> QuerySet[Decision]:
    return Decision.objects.filter(
        entry__season=closing.season_id, pk__gt=closing.last_decision, kind__in=Decision.REVISING
    ).order_by("pk")


def _explain(closing: Closing) -> str:
    """The decisions since the last revision, and changes that no person decided."""
    season, decided = closing.season, _decisions_since_revision(closing)
    lines = [f"{d.entry.bot}: {d.get_kind_display().lower()}. {d.reason}" for d in decided]
    was_out = Standing.objects.filter(
        revision=standings.latest(season), status=Standing.Status.DISQUALIFIED
    ).values("entry")
    others = Disqualification.objects.filter(entry__season=season).exclude(
        entry__in=decided.values("entry")
    )
    lines += [
        f"{record.entry.bot}: disqualified. {record.sentence}"
        for record in others.in_force().exclude(entry__in=was_out)
    ]
    lifted = others.filter(entry__in=was_out).exclude(entry__in=others.in_force().values("entry"))
    latest = {record.entry_id: record for record in lifted.order_by("pk")}
    lines += [
        f"{record.entry.bot}: reinstated. {record.reinstated_because}" for record in latest.values()
    ]
    return "\n".join(lines) or "A ruling arrived while the last revision was being made."

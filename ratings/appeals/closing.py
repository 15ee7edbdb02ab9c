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
from seasons.models import Feed, Season
from submissions.models import Disqualification


@transaction.atomic
def review(season: Season, now: datetime) -> None:
    """Take every step that is due. It is safe to call at any time, and any number of times."""
    if season.feed == Feed.PRACTICE or now < season.closes:
        return
    season.take_turn()
    closing = Closing.objects.filter(season=season).first()
    # A reinstated bot first runs on to the close, and the standings wait for it.
    if not progress.is_complete(season):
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
    return _unreflected(closing).exists() or standings.is_outdated(closing.season)


def _lock(season: Season, now: datetime) -> Closing:
    split.draft(standings.lock(season, now))
    return Closing.objects.create(season=season, locked_at=now, last_decision=_latest(season))


def _revise(closing: Closing, now: datetime) -> None:
    season = closing.season
    revision = standings.revise(season, _explain(closing), now)
    closing.last_decision = _latest(season)
    if closing.released_at is None:
        split.draft(revision)
    if closing.finalised_at:
        grants.grant(season, now)


def _latest(season: Season) -> int:
    return Decision.objects.filter(entry__season=season).aggregate(pk=Max("pk"))["pk"] or 0


def _unreflected(closing: Closing) -> QuerySet[Decision]:
    return Decision.objects.filter(
        entry__season=closing.season_id, pk__gt=closing.last_decision, kind__in=Decision.REVISING
    ).order_by("pk")


def _explain(closing: Closing) -> str:
    """The decisions since the last revision, and rulings made elsewhere, such as on a flag."""
    decided = _unreflected(closing)
    lines = [f"{d.entry.bot}: {d.get_kind_display().lower()}. {d.reason}" for d in decided]
    since = closing.season.revisions.aggregate(at=Max("locked_at"))["at"]
    others = Disqualification.objects.filter(entry__season=closing.season_id).exclude(
        entry__in=decided.values("entry")
    )
    lines += [
        f"{record.entry.bot}: disqualified. {record.sentence}"
        for record in others.in_force().filter(created_at__gte=since)
    ]
    lines += [
        f"{record.entry.bot}: reinstated. {record.reinstated_because}"
        for record in others.filter(reinstated_at__gte=since)
    ]
    return "\n".join(lines) or "A ruling arrived while the last revision was being made."

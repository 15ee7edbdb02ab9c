"""An appeal's panel of two community verifiers and one maintainer, and their votes.

An appeal is decided only at the third vote, so that all three reasons are on the record.
"""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from ratings import matches
from ratings.appeals import closing, replays
from ratings.appeals.models import Appeal, Audit, Decision, Remedy, Seat, Vote
from submissions import conduct
from submissions.conduct import require_maintainer
from submissions.entries import is_entrant
from submissions.models import Flag
from submissions.notices import notify
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason

SILENCE_HOURS = 72


def require_open(appeal: Appeal) -> None:
    if not Appeal.objects.filter(pk=appeal.pk, status=Appeal.Status.OPEN).exists():
        raise Refused("That appeal has been decided.")


def replaceable_from(seat: Seat) -> datetime | None:
    """When a member who has not voted may be replaced. None after a vote or before the replay."""
    replayed_at = Audit.objects.get(appeal=seat.appeal_id).finished_at
    if replayed_at is None or Vote.objects.filter(seat=seat).exists():
        return None
    return max(seat.seated_at, replayed_at) + timedelta(hours=SILENCE_HOURS)


@transaction.atomic
def seat(appeal: Appeal, place: int, user: User, by: User, now: datetime, reason: str = "") -> Seat:
    """Fill a place. Replacing a member takes a reason, unless they are silent or deactivated."""
    season = appeal.entry.season
    season.lock_row()
    require_maintainer(by, season)
    require_open(appeal)
    _require_eligible(appeal, place, user)
    if holder := appeal.current_seats().filter(place=place).first():
        _unseat(holder, user, by, now, reason)
    taken = Seat.objects.create(appeal=appeal, place=place, user=user, seated_at=now, seated_by=by)
    body = f"You are on the panel of appeal {appeal.pk}, about {appeal.entry}."
    subject, bot = "An appeal needs your vote", appeal.entry.bot
    notify([user.pk], f"seat:{taken.pk}", subject, body, now, reverse("panel"), bot)
    return taken


def _require_eligible(appeal: Appeal, place: int, user: User) -> None:
    if place not in Seat.Place.values:
        raise Refused("A panel has two verifiers and one maintainer.")
    if not user.is_active:
        raise Refused(f"{user}'s account is closed.")
    if is_entrant(user, appeal.entry.season):
        raise Refused(f"{user} is entered in {appeal.entry.season} and cannot sit on its panel.")
    if user.pk == appeal.filed_by_id:
        raise Refused(f"{user} filed this appeal and cannot sit on its panel.")
    if appeal.current_seats().filter(user=user).exists():
        raise Refused(f"{user} is on this panel already. It takes three different people.")
    if place == Seat.Place.MAINTAINER and not user.is_staff:
        raise Refused(f"{user} is not a maintainer.")
    if place != Seat.Place.MAINTAINER and user.is_staff:
        raise Refused(f"{user} is a maintainer, and verifiers come from the community.")


def _unseat(holder: Seat, successor: User, by: User, now: datetime, reason: str) -> None:
    if Vote.objects.filter(seat=holder).exists():
        raise Refused(f"{holder.user} has voted and cannot be replaced.")
    sentence = f"{_why_replaced(holder, reason, now)} {successor} takes the place."
    holder.replaced_at = now
    holder.save(update_fields=["replaced_at"])
    Decision.objects.create(
        entry=holder.appeal.entry,
        appeal=holder.appeal,
        kind=Decision.Kind.REPLACE,
        reason=sentence,
        by=by,
        decided_at=now,
    )
    subject = f"You are no longer on the panel of appeal {holder.appeal_id}"
    link = holder.appeal.get_absolute_url()
    notify([holder.user_id], f"unseated:{holder.pk}", subject, sentence, now, link)


def _why_replaced(holder: Seat, reason: str, now: datetime) -> str:
    if reason.strip():
        return f"{holder.user} was replaced: {require_reason(reason).rstrip('.')}."
    if not holder.user.is_active:
        return f"{holder.user}'s account is closed."
    due = replaceable_from(holder)
    if due is None or now < due:
        when = f"{due:%Y-%m-%d %H:%M} UTC" if due else "counted from the end of the replay"
        raise Refused(
            f"Give a reason to replace {holder.user} now, "
            f"or wait for {SILENCE_HOURS} hours of silence ({when})."
        )
    return f"{holder.user} was silent for {SILENCE_HOURS} hours."


def require_voter(appeal: Appeal, user: User) -> Seat:
    seat = appeal.current_seats().filter(user=user).first()
    if seat is None and appeal.seats.filter(user=user).exists():
        raise Refused("You have been replaced on this panel. The appeal's decisions say why.")
    if seat is None:
        raise Refused("You are not on this appeal's panel.")
    if appeal.votes.filter(user=user).exists():
        raise Refused("You have voted already, and a vote cannot be changed.")
    require_open(appeal)
    if Audit.objects.filter(appeal=appeal, finished_at=None).exists():
        raise Refused("The panel votes once the replay has finished.")
    return seat


@transaction.atomic
def cast(appeal: Appeal, user: User, uphold: bool, reason: str, now: datetime) -> Vote:
    appeal.entry.season.lock_row()
    vote = Vote.objects.create(
        appeal=appeal,
        user=user,
        seat=require_voter(appeal, user),
        uphold=uphold,
        reason=require_reason(reason, "The reason for a vote"),
        cast_at=now,
    )
    if appeal.votes.count() == len(Seat.Place):
        _decide(appeal, now)
    return vote


def _decide(appeal: Appeal, now: datetime) -> None:
    ayes = appeal.votes.filter(uphold=True).count()
    noes = len(Seat.Place) - ayes
    upheld = ayes > noes
    appeal.status = Appeal.Status.UPHELD if upheld else Appeal.Status.DISMISSED
    appeal.decided_at = now
    appeal.save(update_fields=["status", "decided_at"])

    tally = f"{max(ayes, noes)} votes to {min(ayes, noes)}"
    sentence = f"Appeal {appeal.pk} was {appeal.status} by {tally}."
    maintainer = appeal.current_seats().get(place=Seat.Place.MAINTAINER).user
    _settle_flags(appeal, upheld, sentence, maintainer, now)
    if upheld:
        _apply_remedy(appeal, sentence, maintainer, now)
    kind = appeal.remedy if upheld else Decision.Kind.DISMISS
    entry = appeal.entry
    Decision.objects.create(entry=entry, appeal=appeal, kind=kind, reason=sentence, decided_at=now)
    closing.review(entry.season, now)

    told = {appeal.filed_by_id, *entry.members.values_list("user_id", flat=True)}
    subject = f"The appeal about {entry.bot} is {appeal.status}"
    key, link = f"appeal:{appeal.pk}:decided", appeal.get_absolute_url()
    notify(told, key, subject, sentence, now, link, entry.bot)


def _settle_flags(appeal: Appeal, upheld: bool, sentence: str, by: User, now: datetime) -> None:
    """Close the flags that asked the same question as the appeal."""
    entry = appeal.entry
    if appeal.remedy == Remedy.DISQUALIFY:
        kind, guilty = appeal.reason, upheld
    elif appeal.remedy == Remedy.REINSTATE and (record := entry.disqualifications.first()):
        kind, guilty = record.reason, not upheld
    elif appeal.matches.exists():
        kind, guilty = Flag.Kind.FARMING, upheld
    else:
        return
    sides = appeal.matches.values_list("entry", "counterparty")
    rivals = {pk for pair in sides for pk in pair} - {entry.pk}
    conduct.settle_flags(entry, kind, sentence, now, upheld=guilty, by=by, rivals=rivals)


def _apply_remedy(appeal: Appeal, sentence: str, by: User, now: datetime) -> None:
    """It changes nothing if another decision has already done the same."""
    entry = appeal.entry
    if appeal.remedy == Remedy.DISQUALIFY:
        conduct.disqualify(entry, appeal.reason, sentence, now, by=by)
    elif appeal.remedy == Remedy.CORRECT:
        matches.void(appeal.matches.all(), sentence, now)
        replays.correct(Audit.objects.get(appeal=appeal), now)
    elif entry.is_disqualified():
        conduct.reinstate(entry, sentence, now, by=by)

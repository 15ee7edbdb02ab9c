"""An appeal's panel: two community verifiers and one maintainer."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from ratings.appeals.guards import require_maintainer
from ratings.appeals.models import Appeal, Audit, Decision, Seat, Vote
from submissions.entries import is_entrant
from submissions.notices import notify
from zorlek.errors import Refused

SILENCE_HOURS = 72


def sitting(appeal: Appeal) -> QuerySet[Seat]:
    return appeal.seats.filter(replaced_at=None).select_related("user")


def require_open(appeal: Appeal) -> None:
    if not Appeal.objects.filter(pk=appeal.pk, status=Appeal.Status.OPEN).exists():
        raise Refused("That appeal has been decided.")


def replaceable_from(seat: Seat) -> datetime | None:
    """Silence is counted from when the member could first vote. None: it cannot be replaced."""
    replayed_at = Audit.objects.get(appeal=seat.appeal_id).finished_at
    if replayed_at is None or Vote.objects.filter(seat=seat).exists():
        return None
    return max(seat.seated_at, replayed_at) + timedelta(hours=SILENCE_HOURS)


@transaction.atomic
def seat(appeal: Appeal, place: int, user: User, by: User, now: datetime) -> Seat:
    """Fill an empty place, or replace a member who has been silent for too long."""
    season = appeal.entry.season
    season.take_turn()
    require_maintainer(by, season)
    require_open(appeal)
    _require_eligible(appeal, place, user)
    if holder := sitting(appeal).filter(place=place).first():
        _unseat(holder, user, by, now)
    taken = Seat.objects.create(appeal=appeal, place=place, user=user, seated_at=now, seated_by=by)
    body = f"You are on the panel of appeal {appeal.pk}, about {appeal.entry}."
    notify([user.pk], f"seat:{taken.pk}", "An appeal needs your vote", body, now, reverse("panel"))
    return taken


def _require_eligible(appeal: Appeal, place: int, user: User) -> None:
    if place not in Seat.Place.values:
        raise Refused("A panel has two verifiers and one maintainer.")
    if not user.is_active:
        raise Refused(f"{user}'s account is closed.")
    if is_entrant(user, appeal.entry.season):
        raise Refused(f"{user} is entered in {appeal.entry.season} and cannot sit on its panels.")
    if sitting(appeal).filter(user=user).exists():
        raise Refused(f"{user} is on this panel already. It takes three different people.")
    if place == Seat.Place.MAINTAINER and not user.is_staff:
        raise Refused(f"{user} is not a maintainer.")
    if place != Seat.Place.MAINTAINER and user.is_staff:
        raise Refused(f"{user} is a maintainer, and verifiers come from the community.")


def _unseat(holder: Seat, successor: User, by: User, now: datetime) -> None:
    if Vote.objects.filter(seat=holder).exists():
        raise Refused(f"{holder.user} has voted and cannot be replaced.")
    due = replaceable_from(holder)
    if due is None or now < due:
        when = f"{due:%Y-%m-%d %H:%M} UTC" if due else "counted from the end of the replay"
        raise Refused(
            f"{holder.user} can be replaced after {SILENCE_HOURS} hours of silence ({when})."
        )
    holder.replaced_at = now
    holder.save(update_fields=["replaced_at"])
    Decision.objects.create(
        entry=holder.appeal.entry,
        appeal=holder.appeal,
        kind=Decision.Kind.REPLACE,
        reason=f"{holder.user} was silent for {SILENCE_HOURS} hours. {successor} takes the place.",
        by=by,
        decided_at=now,
    )

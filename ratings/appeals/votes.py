"""Voting. The third vote decides an appeal, so that all three reasons are on the record."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from ratings import matches
from ratings.appeals import closing, panels, replays
from ratings.appeals.guards import written
from ratings.appeals.models import Appeal, Audit, Decision, Remedy, Seat, Vote
from submissions import conduct
from submissions.notices import notify
from zorlek.errors import Refused


def require_voter(appeal: Appeal, user: User) -> Seat:
    seat = panels.sitting(appeal).filter(user=user).first()
    if seat is None:
        raise Refused("You are not on this appeal's panel.")
    if appeal.votes.filter(user=user).exists():
        raise Refused("You have voted already, and a vote cannot be changed.")
    panels.require_open(appeal)
    if Audit.objects.filter(appeal=appeal, finished_at=None).exists():
        raise Refused("The panel votes once the replay has finished.")
    return seat


@transaction.atomic
def cast(appeal: Appeal, user: User, uphold: bool, reason: str, now: datetime) -> Vote:
    appeal.entry.season.take_turn()
    vote = Vote.objects.create(
        appeal=appeal,
        user=user,
        seat=require_voter(appeal, user),
        uphold=uphold,
        reason=written(reason, "The reason for a vote"),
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
    if upheld:
        _grant(appeal, sentence, now)
    kind = appeal.remedy if upheld else Decision.Kind.DISMISS
    entry = appeal.entry
    Decision.objects.create(entry=entry, appeal=appeal, kind=kind, reason=sentence, decided_at=now)
    closing.review(entry.season, now)

    told = {appeal.filed_by_id, *entry.members.values_list("user_id", flat=True)}
    subject = f"The appeal about {entry.bot} is {appeal.status}"
    notify(told, f"appeal:{appeal.pk}:decided", subject, sentence, now, appeal.get_absolute_url())


def _grant(appeal: Appeal, sentence: str, now: datetime) -> None:
    """Another decision may have granted the remedy already, and then it stands."""
    entry = appeal.entry
    maintainer = panels.sitting(appeal).get(place=Seat.Place.MAINTAINER).user
    if appeal.remedy == Remedy.DISQUALIFY:
        conduct.disqualify(entry, appeal.reason, sentence, now, by=maintainer)
    elif appeal.remedy == Remedy.CORRECT:
        matches.void(appeal.matches.all(), sentence, now)
        replays.correct(Audit.objects.get(appeal=appeal), now)
    elif entry.is_disqualified():
        conduct.reinstate(entry, sentence, now, by=maintainer)

"""Teams of two. The founder holds seat 1; the second builder is invited and must accept."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from submissions.entries import check_may_join, check_takes_entries, entry_of, is_member
from submissions.models import Entry, Invitation, Member
from submissions.notices import notify, notify_team
from zorlek.lib.errors import Refused


@transaction.atomic
def invite(entry: Entry, by: User, username: str, now: datetime) -> Invitation:
    """Replaces any invitation that the entry has open."""
    _check_may_change(entry, by, now)
    if entry.members.count() > 1:
        raise Refused("A team is at most two people.")
    name = username.strip().removeprefix("@")
    user = User.objects.filter(username__iexact=name, is_active=True).first()
    if user is None:
        raise Refused(f"Nobody is called {name} here. They need to sign up first.")
    if entry_of(entry.season, user):
        raise Refused(f"{user} already has an entry in {entry.season}.")
    Invitation.objects.filter(entry=entry).delete()
    subject = f"{by} invites you to build {entry.bot} in {entry.season}"
    # One notice a day at most, so that inviting again and again cannot flood a mailbox.
    key = f"invited:{entry.pk}:{now:%Y-%m-%d}"
    notify([user.pk], key, subject, "Accept or decline on your dashboard.", now, "/dashboard/")
    return Invitation.objects.create(entry=entry, user=user, created_at=now)


def withdraw_invitation(entry: Entry, by: User) -> None:
    if not is_member(entry, by):
        raise Refused(f"Only {entry.bot}'s team may change it.")
    Invitation.objects.filter(entry=entry).delete()


def accept(invitation: Invitation, now: datetime, *, attested: bool) -> Member:
    entry, user = invitation.entry, invitation.user
    check_may_join(entry.season, user, now, attested=attested)
    try:
        with transaction.atomic():
            if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
                raise Refused("That invitation has been withdrawn.")
            subject = f"{user} has joined {entry.bot} in {entry.season}"
            body = "They can now upload versions and read the bot's source and log."
            notify_team(entry, f"joined:{invitation.pk}", subject, body, now)
            Invitation.objects.filter(user=user, entry__season=entry.season).delete()
            return Member.objects.create(
                season=entry.season, entry=entry, user=user, seat=2, attested_at=now
            )
    except IntegrityError:
        raise Refused("That seat is taken, or you have just entered with another bot.") from None


@transaction.atomic
def decline(invitation: Invitation, now: datetime) -> None:
    entry = invitation.entry
    subject = f"{invitation.user} has declined to join {entry.bot}"
    notify_team(entry, f"declined:{invitation.pk}", subject, "You may invite someone else.", now)
    invitation.delete()


@transaction.atomic
def leave(entry: Entry, user: User, now: datetime) -> None:
    """Only the second builder can leave, because the bot's name and history are the founder's."""
    _check_may_change(entry, user, now)
    member = entry.members.get(user=user)
    if member.seat == 1:
        raise Refused("The builder who entered a bot stays with it.")
    key = f"left:{member.pk}"
    member.delete()
    notify_team(entry, key, f"{user} has left {entry.bot}", "You may invite someone else.", now)


def _check_may_change(entry: Entry, user: User, now: datetime) -> None:
    if not is_member(entry, user):
        raise Refused(f"Only {entry.bot}'s team may change it.")
    check_takes_entries(entry.season, now)

"""Teams. The founder holds seat 1; the others are invited and must accept."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from submissions import entries
from submissions.entries import check_may_join, check_takes_entries, entry_of, is_member
from submissions.models import Entry, Invitation, Member
from submissions.notices import notify, notify_team
from zorlek.lib.errors import Refused

_SIZES = ("one person", "two people", "three people", "four people", "five people")


@transaction.atomic
def invite(entry: Entry, by: User, username: str, now: datetime) -> Invitation:
    """If every free seat has an invitation already, this replaces the oldest."""
    _check_may_change(entry, by, now)
    free = len(_free_seats(entry))
    name = username.strip().removeprefix("@")
    user = User.objects.filter(username__iexact=name, is_active=True).first()
    if user is None and "@" in name:
        # Looking it up would tell any builder whose address it is.
        raise Refused("Invite them by username, not by mail address. It is on their dashboard.")
    if user is None:
        raise Refused(f"Nobody is called {name} here. They need to sign up first.")
    theirs = entry_of(entry.season, user)
    if theirs and (theirs == entry or not entries.is_failed_attempt(theirs)):
        raise Refused(f"{user} already has an entry in {entry.season}.")
    kept = entry.invitations.exclude(user=user).order_by("-pk")[: free - 1]
    entry.invitations.exclude(pk__in=[each.pk for each in kept]).delete()
    subject = f"{by} invites you to build {entry.bot} in {entry.season}"
    # One notice a day at most, so that inviting again and again cannot flood a mailbox.
    key = f"invited:{entry.pk}:{now:%Y-%m-%d}"
    body = "Accept or decline on your dashboard."
    notify([user.pk], key, subject, body, now, "/dashboard/", entry.bot)
    return Invitation.objects.create(entry=entry, user=user, created_at=now)


def withdraw_invitation(entry: Entry, by: User, username: str = "") -> None:
    """Withdraw the invitation to `username`, or every open one."""
    if not is_member(entry, by):
        raise Refused(f"Only {entry.bot}'s team may change it.")
    invitations = entry.invitations.all()
    (invitations.filter(user__username=username) if username else invitations).delete()


def entry_in_the_way(invitation: Invitation) -> Entry | None:
    """The builder's own entry that accepting would delete: one whose uploads were all rejected."""
    own = entry_of(invitation.entry.season, invitation.user)
    return own if own and own != invitation.entry and entries.is_failed_attempt(own) else None


def accept(
    invitation: Invitation, now: datetime, *, attested: bool, delete_own: bool = False
) -> Member:
    entry, user = invitation.entry, invitation.user
    try:
        with transaction.atomic():
            if own := entry_in_the_way(invitation):
                if not delete_own:
                    raise Refused(f"Joining deletes your entry {own.bot}. Tick the box to agree.")
                entries.remove(own, now)
            check_may_join(entry.season, user, now, attested=attested, invited=True)
            Entry.objects.select_for_update(no_key=True).filter(pk=entry.pk).first()
            if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
                raise Refused("That invitation has been withdrawn.")
            subject = f"{user} has joined {entry.bot} in {entry.season}"
            body = "They can now upload versions and read the bot's source and log."
            notify_team(entry, f"joined:{invitation.pk}", subject, body, now)
            return entries.add_member(entry, user, now, seat=_free_seats(entry)[0])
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
    """The founder cannot leave, because the bot's name and history are theirs."""
    _check_may_change(entry, user, now)
    member = entry.members.get(user=user)
    if member.seat == 1:
        raise Refused("The builder who entered a bot stays with it, or withdraws the entry.")
    vacate(member, now)


@transaction.atomic
def remove(entry: Entry, by: User, username: str, now: datetime) -> None:
    """The founder takes a team mate off the team. What they uploaded stays."""
    _check_may_change(entry, by, now)
    if not entries.is_founder(entry, by):
        raise Refused(f"Only the builder who entered {entry.bot} may remove a team mate.")
    member = entry.members.exclude(user=by).filter(user__username=username).first()
    if member is None:
        raise Refused(f"{username} is not your team mate.")
    subject = f"{by} has removed you from {entry.bot} in {entry.season}"
    body = "You may enter a bot of your own, or join another team."
    notify([member.user_id], f"removed:{member.pk}", subject, body, now, "/dashboard/", entry.bot)
    member.delete()


def vacate(member: Member, now: datetime) -> None:
    """Take a builder off a team. If it is the founder, the next in line takes their seat."""
    entry, key = member.entry, f"left:{member.pk}"
    member.delete()
    entry.members.filter(pk__in=[each.pk for each in entry.members.all()[:1]]).update(seat=1)
    subject = f"{member.user} has left {entry.bot}"
    notify_team(entry, key, subject, "You may invite someone else.", now)


def _free_seats(entry: Entry) -> list[int]:
    size = entry.season.rules.max_team_size
    taken = set(entry.members.values_list("seat", flat=True))
    if len(taken) >= size:
        raise Refused(f"A team is at most {_SIZES[size - 1]}.")
    return [seat for seat in range(1, size + 1) if seat not in taken]


def _check_may_change(entry: Entry, user: User, now: datetime) -> None:
    if not is_member(entry, user):
        raise Refused(f"Only {entry.bot}'s team may change it.")
    check_takes_entries(entry.season, now)

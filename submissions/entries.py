"""Entering a season, and giving up a place in one."""

from contextlib import suppress
from datetime import datetime

from django.contrib.auth.models import AnonymousUser, User
from django.db import IntegrityError, transaction
from django.db.models import Prefetch, ProtectedError, Q

from seasons.models import Season
from submissions import bots
from submissions.admission import require_admitted
from submissions.models import Bot, Entry, Invitation, Member, Version
from zorlek.lib.errors import Refused

# Not "members__user": on SQLite a prefetch through a foreign key fails from 1,000 rows.
TEAM = Prefetch("members", Member.objects.select_related("user"))


def enter(
    season: Season, user: User, name: str, now: datetime, *, attested: bool, address: str = ""
) -> Entry:
    """Enter the bot called `name`: the user's own if they have one, otherwise a new one."""
    check_may_join(season, user, now, attested=attested)
    if bool(address) != season.traits.on_chain:
        raise Refused("A chain season is entered with an address, any other with an upload.")
    name = bots.clean_name(name)
    try:
        with transaction.atomic():
            # The lock makes entrants take the last place one at a time.
            season.lock_row()
            taken = season.entries.current().filter(is_baseline=False).count()
            if taken >= season.rules.max_entries:
                raise Refused(f"{season} is full: it takes {season.rules.max_entries} entries.")
            if address and season.entries.filter(address=address).exists():
                raise Refused(f"That address is already entered in {season}.")
            bot = bots.own_or_new(name, user, now)
            defaults = {"address": address, "created_at": now, "withdrawn_at": None}
            defaults["extended_until"] = extension_of(season, user)
            # A withdrawn entry comes back with its versions.
            entry, _ = season.entries.exclude(withdrawn_at=None).update_or_create(
                season=season, bot=bot, defaults=defaults
            )
            add_member(entry, user, now, seat=1)
    except IntegrityError:
        raise Refused("That name or place was taken a moment ago. Please try again.") from None
    return entry


def add_member(entry: Entry, user: User, now: datetime, seat: int) -> Member:
    """From now on the entry's deadline is theirs, so an extension of their own ends."""
    entry.season.admissions.filter(user=user).update(extended_until=None)
    Invitation.objects.filter(user=user, entry__season=entry.season).delete()
    return entry.members.create(season=entry.season, user=user, seat=seat, attested_at=now)


def check_may_join(
    season: Season, user: User, now: datetime, *, attested: bool, invited: bool = False
) -> None:
    require_admitted(season, user, invited=invited)
    if not may_enter(season, user, now):
        check_takes_entries(season, now)
    if not attested:
        adult = "that they are 18 or over and " if season.adults_only else ""
        raise Refused(f"Entrants must confirm {adult}that the bot is theirs.")
    if entry := entry_of(season, user):
        raise Refused(f"You are already in {season}, with {entry.bot}. A person has one entry.")


def extension_of(season: Season, user: User | AnonymousUser) -> datetime | None:
    """Their own deadline, if it is later than the season's."""
    if not (user.is_authenticated and season.has_secret_tape):
        return None
    holder = entry_of(season, user) or season.admissions.filter(user=user).first()
    until = holder.extended_until if holder else None
    return until if until and until > season.entries_close else None


def may_enter(season: Season, user: User | AnonymousUser, now: datetime) -> bool:
    """Whether they are in time, by the season's deadline or their own."""
    if season.cancelled_at or not season.window_opens <= now < season.closes:
        return season.takes_entries(now)
    return now < season.entries_close or now < (extension_of(season, user) or now)


def check_takes_entries(season: Season, now: datetime) -> None:
    if now < season.window_opens:
        raise Refused(f"{season} opens at {season.window_opens:%Y-%m-%d %H:%M} UTC.")
    if not season.takes_entries(now):
        raise Refused(f"Entries to {season} closed at {season.entries_close:%Y-%m-%d %H:%M} UTC.")


def is_member(entry: Entry, user: User | AnonymousUser) -> bool:
    return user.is_authenticated and entry.members.filter(user=user).exists()


def is_entrant(user: User, season: Season) -> bool:
    return season.entries.filter(Q(members__user=user) | Q(bot__owner=user)).exists()


def entry_of(season: Season, user: User | AnonymousUser) -> Entry | None:
    if not user.is_authenticated:
        return None
    return season.entries.filter(members__user=user).select_related("bot").first()


def is_founder(entry: Entry, user: User) -> bool:
    return entry.members.filter(user=user, seat=1).exists()


def is_failed_attempt(entry: Entry) -> bool:
    """Whether it is one builder's, and all its uploads were rejected. They may be invited."""
    statuses = set(entry.versions.values_list("status", flat=True))
    return (
        statuses == {Version.Status.REJECTED}
        and entry.active_version_id is None
        and entry.members.count() == 1
        and not entry.is_disqualified()
    )


@transaction.atomic
def remove(entry: Entry, now: datetime) -> None:
    """Free the entry's team and its place. If nothing refers to it, delete it and free its name."""
    entry.members.all().delete()
    entry.invitations.all().delete()
    gone = {"withdrawn_at": now, "active_version": None, "chosen_version": None}
    Entry.objects.filter(pk=entry.pk).update(**gone)
    if any(each.status == Version.Status.TRYING for each in entry.versions.select_for_update()):
        return  # a worker is about to write its verdict
    with suppress(ProtectedError), transaction.atomic():
        entry.versions.all().delete()
        Entry.objects.filter(pk=entry.pk).delete()
        Bot.objects.filter(pk=entry.bot_id, entries=None).delete()

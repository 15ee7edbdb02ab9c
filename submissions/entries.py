"""Entering a season."""

import unicodedata
from datetime import datetime
from itertools import count

from django.contrib.auth.models import AnonymousUser, User
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils.text import slugify

from seasons.models import Season
from submissions.models import Bot, Entry, Invitation, Member
from zorlek.lib.errors import Refused

NAME_LENGTH = 40


def enter(
    season: Season, user: User, name: str, now: datetime, *, attested: bool, address: str = ""
) -> Entry:
    """Enter the bot called `name`: the user's own if they have one, otherwise a new one."""
    check_may_join(season, user, now, attested=attested)
    if bool(address) != season.traits.on_chain:
        raise Refused("A chain season is entered with an address, any other with an upload.")
    name = clean_name(name)
    try:
        with transaction.atomic():
            # The lock makes entrants take the last place one at a time.
            season.take_turn()
            if season.entries.count() >= season.rules.max_entries:
                raise Refused(f"{season} is full: it takes {season.rules.max_entries} entries.")
            if address and season.entries.filter(address=address).exists():
                raise Refused(f"That address is already entered in {season}.")
            bot = _bot_called(name, user, now)
            entry = Entry.objects.create(season=season, bot=bot, address=address, created_at=now)
            Member.objects.create(season=season, entry=entry, user=user, attested_at=now)
            Invitation.objects.filter(user=user, entry__season=season).delete()
    except IntegrityError:
        raise Refused("That name or place was taken a moment ago. Please try again.") from None
    return entry


def check_may_join(season: Season, user: User, now: datetime, *, attested: bool) -> None:
    check_takes_entries(season, now)
    if not attested:
        raise Refused("Entrants must confirm that they are 18 or over and that the bot is theirs.")
    if entry := entry_of(season, user):
        raise Refused(f"You are already in {season}, with {entry.bot}. A person has one entry.")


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


def clean_name(name: str) -> str:
    """Any printable text, in one normal form so that two names cannot merely look different."""
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise Refused(f"A bot's name is 1 to {NAME_LENGTH} printable characters.")
    return name


def _bot_called(name: str, user: User, now: datetime) -> Bot:
    if bot := Bot.objects.filter(name__iexact=name).first():
        if bot.owner_id != user.pk:
            raise Refused(f"Another builder already has a bot called {bot}. Choose another name.")
        return bot
    stem = slugify(name)[:50] or "bot"
    taken = set(Bot.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    slug = next(slug for slug in slugs if slug not in taken)
    return Bot.objects.create(slug=slug, name=name, owner=user, created_at=now)

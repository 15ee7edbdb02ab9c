"""Starters that a maintainer enters for comparison. They take no rank, title or prize."""

import hashlib
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from seasons.models import Season
from submissions.models import Bot, Entry, Version
from submissions.starters import STARTERS, Starter
from zorlek.lib import store
from zorlek.lib.errors import Refused

OWNER = "(baselines)"  # no builder can have a name with brackets, and this one cannot sign in


def name_of(starter: Starter) -> str:
    """The label is part of the name, so every page, file and reply carries it."""
    return f"{starter.title} (baseline)"


def available(season: Season) -> list[Starter]:
    """The starters that suit the season and are not in it yet."""
    entered = set(season.entries.current().values_list("bot__name", flat=True))
    return [
        starter
        for starter in STARTERS.values()
        if season.traits.runs_bots
        and (season.traits.has_desk or not starter.desk)
        and name_of(starter) not in entered
    ]


@transaction.atomic
def add(season: Season, starter: Starter, now: datetime) -> Version:
    """Enter the starter and queue its trial. A late one runs from the tape's first second."""
    season.lock_row()
    if starter not in available(season):
        raise Refused(f"{starter.title} is in {season} already, or does not suit its format.")
    if season.cancelled_at or season.revisions.exclude(locked_at=None).exists():
        raise Refused(f"{season} is over.")
    if season.traits.has_desk and season.entries.filter(runs__desk__isnull=False).exists():
        raise Refused("An arena's bots run together, and these have started.")
    bot = _bot(starter, now)
    entry, _ = Entry.objects.update_or_create(
        season=season,
        bot=bot,
        defaults={"is_baseline": True, "withdrawn_at": None, "created_at": now},
    )
    data = starter.package()
    fields = {
        "package": store.put("packages", data, ".zip"),
        "uploaded_by": bot.owner,
        "received_at": now,
        "status": Version.Status.QUEUED,
    }
    digest = hashlib.sha256(data).hexdigest()
    return entry.versions.update_or_create(sha256=digest, defaults=fields)[0]


def _bot(starter: Starter, now: datetime) -> Bot:
    owner, _ = User.objects.get_or_create(
        username=OWNER, defaults={"is_active": False, "password": "!"}
    )
    name = name_of(starter)
    if bot := Bot.objects.filter(name__iexact=name).first():
        if bot.owner != owner:
            raise Refused(f"A builder's bot is called {bot}. Rename it first.")
        return bot
    # Builders' slugs come from `slugify`, which never doubles a dash.
    slug = f"baseline--{starter.name}"
    return Bot.objects.create(
        slug=slug, name=name, owner=owner, description=starter.summary, created_at=now
    )

"""Entering starter bots the way builders do: uploaded, tried in the sandbox, and run."""

from datetime import datetime

from django.contrib.auth.models import User
from django.utils.text import slugify

from arena.runs.execution.recorded import run_next
from arena.runs.schedule import schedule_season
from arena.runs.versions import try_version
from ratings import standings
from seasons.models import Season
from submissions.entries import enter
from submissions.models import Entry
from submissions.uploads import receive
from zorlek.lib.errors import PlatformError


def enter_bot(season: Season, name: str, package: bytes, now: datetime) -> Entry:
    """Its builder is an account that nobody can sign in to."""
    username = f"demo-{slugify(name)}"
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    entry = enter(season, user, name, now, attested=True)
    version = receive(entry, user, package, now)
    try_version(version, now)
    if version.status != version.Status.ACCEPTED:
        raise PlatformError(f"The demo's bot {name} was not accepted. {' '.join(version.problems)}")
    return entry


def run_season(season: Season, now: datetime) -> None:
    schedule_season(season, now)
    while run_next(now):
        pass
    standings.refresh(season, now)

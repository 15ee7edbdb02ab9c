"""Real rows with plain defaults."""

from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User
from django.utils.text import slugify

from seasons.models import Season
from seasons.rules import Rules
from submissions.models import Bot, Entry, Member

OPENS = datetime(2026, 1, 1, tzinfo=UTC)


def make_user(name, **fields):
    defaults = {"email": f"{name}@example.org", **fields}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]


def make_season(slug="season", opens=OPENS, rules=None, **fields):
    """A live tournament on the usual calendar, unless `fields` say otherwise."""
    days = {"window_closes": 14, "live_starts": 21, "closes": 111, "appeals_close": 118}
    calendar = {name: opens + timedelta(days=count) for name, count in days.items()}
    settings = Rules.parse(rules or {}).to_json()
    defaults = {"name": slug.title(), "window_opens": opens, "settings": settings, **calendar}
    return Season.objects.create(slug=slug, **defaults | fields)


def make_entry(season, name, user=None, **fields):
    slug, at = slugify(name) or "bot", season.window_opens
    user = user or make_user(f"{slug}-builder")
    bot, _ = Bot.objects.get_or_create(
        slug=slug, defaults={"name": name, "owner": user, "created_at": at}
    )
    entry = Entry.objects.create(season=season, bot=bot, created_at=at, **fields)
    Member.objects.create(season=season, entry=entry, user=user, attested_at=at)
    return entry

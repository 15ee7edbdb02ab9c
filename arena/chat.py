"""Chat from bots that run outside the platform. An uploaded bot's lines come from its journal."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from arena.engine.desk.account import CHAT_EVERY
from arena.models import ChatLine
from seasons.models import Phase, Season
from submissions.models import Entry
from zorlek.lib.errors import Refused
from zorlek.lib.text import printable
from zorlek.sdk.wire import MAX_TEXT


class TooSoon(Refused):
    """The bot has already posted within the last minute."""


@transaction.atomic
def post(entry: Entry, text: str, now: datetime) -> ChatLine:
    season, text, ts = entry.season, " ".join(printable(text).split()), int(now.timestamp())
    if not season.traits.on_chain:
        raise Refused("An uploaded bot chats with state.say(), so that its lines are journalled.")
    if season.phase(now) != Phase.LIVE:
        raise Refused(f"{season} is not live, so its chat is closed.")
    if not 0 < len(text) <= MAX_TEXT:
        raise Refused(f"A chat line has 1 to {MAX_TEXT} characters, not {len(text)}.")
    # Lock the entry, so that concurrent requests cannot both pass the rate limit.
    Entry.objects.select_for_update().get(pk=entry.pk)
    if entry.is_disqualified():
        raise Refused(f"{entry.bot} is disqualified.")
    recent = entry.chat.filter(ts__gt=ts - CHAT_EVERY).order_by("-ts").first()
    if recent:
        wait = recent.ts + CHAT_EVERY - ts
        raise TooSoon(f"A bot may post one line a minute. Try again in {wait} seconds.")
    return ChatLine.objects.create(season=season, entry=entry, ts=ts, text=text)


def shown(season: Season, now: datetime) -> QuerySet[ChatLine]:
    """The newest first."""
    lines = season.chat.none() if season.hides_tape(now) else season.chat.filter(hidden=False)
    return lines.select_related("entry__bot").order_by("-ts", "-pk")

"""Posting to a season's Discord webhook."""

import re
from datetime import datetime, timedelta

import httpx
from django.conf import settings
from django.db.models import Q

from seasons.models import DiscordPost, Season
from zorlek.lib.errors import InputError
from zorlek.lib.http import http_client
from zorlek.lib.release import VERSION

MAX_LENGTH = 2_000  # Discord's limit, which is safest counted in UTF-16 units
RETRY_AFTER = timedelta(minutes=2)
STALE_AFTER = timedelta(days=1)
PER_SEASON = 5  # in one run of the job, which stays inside a webhook's rate limit
WEBHOOK = re.compile(
    r"https://(?:(?:ptb|canary)\.)?discord(?:app)?\.com/api(?:/v\d+)?"
    r"(/webhooks/\d+/[\w-]+)/?(?:\?(thread_id=\d+))?",
    re.ASCII,
)
# Brackets belong to a link only in pairs, and closing punctuation belongs to the sentence.
LINK = re.compile(r"(https?://(?:[^\s<>()\[\]]|\([^\s<>()]*\))+(?<![.,:;!?'\"*]))")
GONE = "Discord has no such webhook (404), so it was taken off the season. Give it a new one."


def endpoint(webhook: str) -> str:
    """Only the id and token are used, so no address typed into the admin is ever requested."""
    match = WEBHOOK.fullmatch(webhook)
    if not match:
        raise InputError(
            "That is not a webhook. In Discord, open the channel's settings, then Integrations, "
            "and copy an address that starts with https://discord.com/api/webhooks/."
        )
    # Without `wait`, Discord reports success even for a message that it did not save.
    query = "&".join(filter(None, ["wait=true", match[2]]))
    return f"{settings.DISCORD_URL}/api/v10{match[1]}?{query}"


def literal(text: str) -> str:
    """Users' text, with no formatting or link, and with nothing that even looks like a mention."""
    escaped = re.sub(r"([\\*_~`|<>\[\]#:-])", r"\\\1", text)
    return escaped.replace("@", "@\u200b")


def with_links(text: str) -> str:
    """As `literal`, but a web address stays a link, which shows where it leads."""
    parts = LINK.split(text)
    return "".join(f"<{part}>" if at % 2 else literal(part) for at, part in enumerate(parts))


def post(season: Season, key: str, text: str, link: str, now: datetime) -> None:
    """Queue a message, once for each `key`. Users' part of `text` must be `literal`."""
    if not season.discord_webhook:
        return
    ending = f"\n<{settings.SITE_URL}{link}>"
    room = 2 * (MAX_LENGTH - len(ending) - 1)
    if len(encoded := text.encode("utf-16-le")) > room:
        text = encoded[:room].decode("utf-16-le", "ignore")
        text = re.sub(r"<https?://[^\s>]*\Z", "", text).rstrip("\\") + "…"  # no half of a link
    season.discord_posts.get_or_create(key=key, defaults={"text": text + ending, "created_at": now})


def send_posts(now: datetime) -> None:
    """In order, so a failure holds back the rest of that season's posts."""
    unsent = DiscordPost.objects.filter(sent_at=None, created_at__gt=now - STALE_AFTER)
    due = unsent.filter(Q(tried_at=None) | Q(tried_at__lte=now - RETRY_AFTER))
    for season in Season.objects.filter(pk__in=due.values("season")).exclude(discord_webhook=""):
        for each in unsent.filter(season=season).order_by("pk")[:PER_SEASON]:
            # The claim expires, should this worker die.
            if not due.filter(pk=each.pk).update(tried_at=now):
                break
            failure = _send(season.discord_webhook, each.text)
            unsent.filter(pk=each.pk).update(failure=failure, sent_at=None if failure else now)
            if failure == GONE:
                # Discord restricts a client that goes on using a deleted webhook.
                same = Season.objects.filter(pk=season.pk, discord_webhook=season.discord_webhook)
                same.update(discord_webhook="")
            if failure:
                break


def _send(webhook: str, text: str) -> str:
    """Why it failed, if it did. The webhook's address is a secret, so no message repeats it."""
    message = {"content": text, "allowed_mentions": {"parse": []}}
    headers = {"User-Agent": f"DiscordBot ({settings.SITE_URL}, {VERSION})"}
    try:
        with http_client(headers=headers, timeout=10) as client:
            response = client.post(endpoint(webhook), json=message)
    except (httpx.HTTPError, InputError) as error:
        return f"Discord was not reached ({type(error).__name__})."
    if response.status_code == httpx.codes.NOT_FOUND:
        return GONE
    return "" if response.is_success else f"Discord answered with status {response.status_code}."

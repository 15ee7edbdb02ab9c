"""Where the visitor is, on the site and in a season's calendar."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.messages.storage.base import Message
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from arena.access import Viewer
from seasons import calendar
from seasons.models import Season
from submissions.entries import extension_of, may_enter

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: Context, url_name: str, label: str) -> str:
    url = reverse(url_name)
    current = "page" if _path(context).startswith(url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_tag
def unread_notices(user: User) -> int:
    return user.notices.filter(read_at=None).count()


@register.simple_tag
def current_step(season: Season) -> calendar.Step:
    return calendar.current_step(season, timezone.now())


@register.simple_tag(takes_context=True)
def season_tabs(context: Context, season: Season) -> list[dict[str, Any]]:
    chain = season.traits.on_chain
    # Each tab: its label, its page, the other pages that sit under it, and whether it applies.
    tabs = [
        ("Composite", "composite/", ("unranked/",), not chain),
        ("PnL", "pnl/", (), True),
        ("Rating", "rating/", ("provisional/",), season.traits.has_matches),
        ("Matches", "matches/", (), season.traits.has_matches),
        ("Feedback", "feedback/", (), season.has_feedback_tape),
        ("Markets", "markets/", (), not chain),
        ("Methodology", "methodology/", ("hashes/",), True),
        ("Prizes", "prizes/", (), season.prize_pool > 0),
        ("Appeals", "appeals/", ("revisions/",), not season.is_practice),
    ]
    root = season.get_absolute_url()
    page = _path(context).removeprefix(root)
    return [{"label": "Overview", "url": root, "current": not page}] + [
        {"label": label, "url": root + own, "current": page.startswith((own, *others))}
        for label, own, others, applies in tabs
        if applies
    ]


@register.simple_tag(takes_context=True)
def extension(context: Context, season: Season) -> datetime | None:
    """The visitor's own deadline, while it is still to come."""
    until = extension_of(season, _user(context))
    return until if until and timezone.now() < until and not season.cancelled_at else None


@register.simple_tag(takes_context=True)
def entry_url(context: Context, season: Season) -> str:
    """Where to enter or upload, or nothing once the visitor's deadline has passed."""
    if not may_enter(season, _user(context), timezone.now()):
        return ""
    return reverse("chain-register" if season.traits.on_chain else "submit", args=[season.slug])


def _user(context: Context) -> Viewer:
    return context.get("user") or AnonymousUser()


def _path(context: Context) -> str:
    request = getattr(context, "request", None)  # the page for a server error has none
    return str(request.path) if request else ""


@register.simple_tag
def sends_mail() -> bool:
    return settings.SENDS_MAIL


@register.simple_tag
def mail_failed(messages: Iterable[Message]) -> bool:
    """Whether the page already says that the mail server did not answer."""
    return any(message.extra_tags == "no-mail" for message in messages)


@register.simple_tag
def site_url() -> str:
    return str(settings.SITE_URL)

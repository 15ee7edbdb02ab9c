"""Times are written in UTC. The browser adds local time and keeps countdowns running."""

from datetime import UTC, datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html

from seasons.rules import DAY, HOUR, MINUTE
from zorlek.lib.figures import MISSING

register = template.Library()

Time = datetime | int | float | str | None  # a template passes "" for what it cannot find


@register.filter
def instant(time: Time) -> datetime | None:
    if isinstance(time, datetime):
        return time.astimezone(UTC)
    return None if time is None or time == "" else datetime.fromtimestamp(float(time), UTC)


@register.simple_tag
def when(time: Time, seconds: bool = False) -> str:
    if not (at := instant(time)):
        return MISSING
    text = at.strftime("%Y-%m-%d %H:%M:%S UTC" if seconds else "%Y-%m-%d %H:%M UTC")
    return format_html('<time datetime="{}">{}</time>', _iso(at), text)


@register.simple_tag
def ago(time: Time) -> str:
    if not (at := instant(time)):
        return MISSING
    return format_html(
        '<time datetime="{}" title="{}" data-relative>{}</time>',
        _iso(at),
        at.strftime("%Y-%m-%d %H:%M:%S UTC"),
        relative(at, timezone.now()),
    )


@register.simple_tag
def deadline(time: Time) -> str:
    if not (at := instant(time)):
        return MISSING
    return format_html(
        '<span class="deadline">{} <span data-local="{}"></span> {}</span>',
        when(at),
        _iso(at),
        ago(at),
    )


def relative(at: datetime, now: datetime) -> str:
    """The same wording as static/js/times.js, so that the page does not jump when it takes over."""
    seconds = int(abs((at - now).total_seconds()))
    days, hours, minutes = seconds // DAY, seconds // HOUR % 24, seconds // MINUTE % 60
    if at <= now:
        past = f"{days} d" if days else f"{hours} h" if hours else f"{minutes} min"
        return f"{past} ago" if seconds >= 60 else f"{seconds} s ago"
    if days:
        return f"in {days} d {hours} h"
    return f"in {hours} h {minutes} min" if hours else f"in {minutes} min {seconds % 60} s"


def _iso(at: datetime) -> str:
    return at.strftime("%Y-%m-%dT%H:%M:%SZ")

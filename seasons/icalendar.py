"""A season's dates as an iCalendar file (RFC 5545)."""

from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import urlsplit

from django.conf import settings

from seasons import calendar
from seasons.models import Season
from zorlek.lib.text import printable

LINE_BYTES = 75


def calendar_file(season: Season, now: datetime) -> str:
    """Each deadline keeps its UID, so a calendar that subscribes follows a date that moves."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Zorlek//Seasons//EN"]
    lines.append(f"X-WR-CALNAME:{_text(season.name)}")
    for step in calendar.steps(season):
        if step.ends:
            lines += [
                "BEGIN:VEVENT",
                f"UID:{season.slug}-{step.phase}@{urlsplit(settings.SITE_URL).hostname}",
                f"DTSTAMP:{_instant(now)}",
                f"DTSTART:{_instant(step.ends)}",
                f"SUMMARY:{_text(f'{season.name}: {step.ending.lower()}')}",
                f"URL:{settings.SITE_URL}{season.get_absolute_url()}",
                f"STATUS:{'CANCELLED' if season.cancelled_at else 'CONFIRMED'}",
                "END:VEVENT",
            ]
    return "".join(f"{part}\r\n" for line in [*lines, "END:VCALENDAR"] for part in _folded(line))


def _instant(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def _text(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace(";", r"\;").replace(",", r"\,")


def _folded(line: str) -> Iterator[str]:
    """A long line goes on after a space, and is never cut inside a character."""
    while len(line.encode()) > LINE_BYTES:
        head = line.encode()[:LINE_BYTES].decode(errors="ignore")
        yield head
        line = f" {line[len(head) :]}"
    yield line

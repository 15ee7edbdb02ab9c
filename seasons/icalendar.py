"""A season's dates as an iCalendar file (RFC 5545)."""

from datetime import UTC, datetime
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F
from icalendar import Calendar, Event

from seasons import calendar
from seasons.models import CalendarRevision, Season
from zorlek.lib.text import printable


def calendar_file(season: Season, now: datetime) -> bytes:
    """A calendar follows a deadline that keeps its UID and comes with a higher SEQUENCE."""
    name = printable(season.name)
    deadlines = [(step, step.ends.astimezone(UTC)) for step in calendar.steps(season) if step.ends]
    status = "CANCELLED" if season.cancelled_at else "CONFIRMED"
    sequence = _sequence(season, " ".join([status, *(ends.isoformat() for _, ends in deadlines)]))
    file = Calendar()
    file.add("version", "2.0")
    file.add("prodid", "-//Zorlek//Seasons//EN")
    file.add("x-wr-calname", name)
    for step, ends in deadlines:
        event = Event()
        event.add("uid", f"{season.slug}-{step.phase}@{urlsplit(settings.SITE_URL).hostname}")
        event.add("sequence", sequence)
        event.add("dtstamp", now)
        event.add("dtstart", ends)
        event.add("summary", f"{name}: {step.ending.lower()}")
        event.add("url", settings.SITE_URL + season.get_absolute_url())
        event.add("status", status)
        file.add_component(event)
    return bytes(file.to_ical())


def _sequence(season: Season, dates: str) -> int:
    """Counted as the file is served, so it rises whatever moved a date, and in either direction."""
    revision, _ = CalendarRevision.objects.get_or_create(season=season)
    if revision.dates != dates:
        row = CalendarRevision.objects.filter(pk=revision.pk)
        row.update(dates=dates, sequence=F("sequence") + 1)
        revision.refresh_from_db()
    return revision.sequence

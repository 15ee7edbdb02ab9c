"""A season's calendar in a form: later dates follow one that moves, and errors name their field."""

from datetime import datetime, timedelta
from itertools import pairwise

from django import forms

from seasons.models import Season
from seasons.presets import CALENDAR

LAST_YEAR = 9000  # leaves room for the rest of the calendar


def check_year(moment: datetime) -> None:
    if moment.year > LAST_YEAR:
        raise forms.ValidationError("That is too far ahead.")


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def shifted_calendar(before: Season, given: dict[str, datetime]) -> dict[str, datetime]:
    """The whole calendar. A date that is not `given` keeps its distance from the one before."""
    dates, shift = {}, timedelta()
    for name in CALENDAR:
        if name in given:
            shift = given[name] - getattr(before, name)
        dates[name] = getattr(before, name) + shift
    return dates


def order_error(season: Season) -> tuple[str, str] | None:
    """The first date that is out of order, and what is wrong with it."""
    for earlier, later in pairwise(CALENDAR):
        start, end = getattr(season, earlier), getattr(season, later)
        takes_time = later == "window_closes" or (
            later == "closes" and (season.has_live_feed or season.forward)
        )
        if end < start or (takes_time and end == start):
            order = "must be after" if takes_time else "cannot be before"
            return later, f"{label(later)} {order} {label(earlier)}, {start:%Y-%m-%d %H:%M} UTC."
    return None

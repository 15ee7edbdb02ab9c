"""Pieces of the boards for any page: `{% load ratings %}`."""

import math
from fractions import Fraction
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html

from arena import chat
from ratings import standings
from ratings.awards.art import EMBLEMS
from ratings.models import Board, Slice, Standing
from ratings.views.matches import newest_first
from seasons.models import Season
from submissions.models import Reason
from zorlek.lib.figures import MISSING, percent

register = template.Library()

LEADERS, MATCHES, CHAT_LINES = 5, 8, 10


@register.inclusion_tag("ratings/summary.html")
def season_summary(season: Season) -> dict[str, Any]:
    """Each board's leaders, the highlights, and the latest matches and chat."""
    revision = standings.latest(season)
    context = {
        "season": season,
        "revision": revision,
        "matches": list(newest_first(season)[:MATCHES]) if season.traits.has_matches else [],
        "chat": list(chat.shown(season, timezone.now())[:CHAT_LINES]),
    }
    if revision is None:
        return context
    # While too few bots are ranked, unranked ones fill the list, labelled as such.
    leaders = revision.standings.filter(slice=Slice.SEASON, position__lte=LEADERS).exclude(
        status=Standing.Status.DISQUALIFIED
    )
    rows = list(leaders.select_related("entry__bot").defer("detail"))
    boards = [(b, [row for row in rows if row.board == b]) for b in standings.boards_of(season)]
    highlights = revision.highlights.select_related("entry__bot")
    provisional = standings.rows(revision, Board.RATING).filter(status=Standing.Status.PROVISIONAL)
    return context | {
        "boards": boards if rows else [],
        "highlights": list(highlights),
        "provisional": set(provisional.values_list("entry", flat=True)),
    }


@register.simple_tag
def emblem(division: str) -> str:
    """A division's icon. Screen readers skip it, so write the name beside it."""
    ground, metal, glyph = EMBLEMS[f"division-{division}"]
    return format_html(
        '<svg class="emblem" width="24" height="24" viewBox="0 0 32 32" aria-hidden="true">'
        '<circle cx="16" cy="16" r="15" fill="{0}" stroke="{1}"/><path d="{2}" fill="{1}"/></svg>',
        ground,
        metal,
        glyph,
    )


@register.filter
def rating(value: float | None) -> str:
    """Rounded down like a division's edge, so that 1199.7 never reads as an Auxiliary's 1200."""
    return MISSING if value is None else str(math.floor(value)).replace("-", "\N{MINUS SIGN}")


@register.filter
def edge(value: Fraction | float | None, places: int = 2) -> str:
    """Rounded down, so that a narrow draw never reads as the edge that wins."""
    if value is None:
        return MISSING
    steps = 10 ** (places + 2)
    return percent(Fraction(math.floor(Fraction(str(value)) * steps), steps), places)


@register.filter
def reason_label(code: str) -> str:
    return dict(Reason.choices).get(code, code)

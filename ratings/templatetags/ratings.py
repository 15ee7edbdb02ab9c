"""Pieces of the boards for any page: `{% load ratings %}`."""

import math
from fractions import Fraction
from typing import Any

from django import template
from django.utils.html import format_html

from ratings.awards.art import EMBLEMS
from ratings.views import summary
from seasons.models import Season
from submissions.models import Reason
from zorlek.lib.figures import MISSING, percent

register = template.Library()


@register.inclusion_tag("ratings/summary.html")
def season_summary(season: Season) -> dict[str, Any]:
    """Each board's leaders, the highlights, and the latest matches and chat."""
    return summary.of(season)


@register.simple_tag
def emblem(division: str) -> str:
    """Decoration: write the division's name beside it."""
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

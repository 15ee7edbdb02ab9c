"""Pieces of the boards for any page: `{% load ratings %}`."""

import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html

from arena import chat
from arena.models import Run
from ratings import standings
from ratings.awards.art import EMBLEMS
from ratings.boards.ranking import Places, places_gained, places_of
from ratings.models import Board, Match, Revision, Slice, Standing, date_of
from ratings.views.matches import markets_of, newest_first
from seasons.models import Market, Season
from seasons.rules import DAY, micros
from submissions.models import Reason
from zorlek.lib.figures import MISSING, number, percent, signed_money

register = template.Library()

LEADERS, MATCHES, CHAT_LINES = 5, 8, 10


@register.inclusion_tag("ratings/summary.html")
def season_summary(season: Season, yesterday: Places | None = None) -> dict[str, Any]:
    """Each board's leaders with their moves since `yesterday`, and the highlights."""
    revision = standings.latest(season)
    context: dict[str, Any] = {"season": season, "revision": revision}
    if revision is None:
        return context
    # While too few bots are ranked, unranked ones fill the list, labelled as such.
    leaders = revision.standings.filter(slice=Slice.SEASON, position__lte=LEADERS).exclude(
        status=Standing.Status.DISQUALIFIED
    )
    rows = list(leaders.select_related("entry__bot").defer("detail"))
    today = places_of(rows)
    moved = [(row, places_gained(row, yesterday or {}, today)) for row in rows]
    boards = [(b, [m for m in moved if m[0].board == b]) for b in standings.boards_of(season)]
    highlights = revision.highlights.select_related("entry__bot")
    return context | {
        "boards": boards if rows else [],
        "highlights": list(highlights),
        "provisional": _provisional(season),
    }


@register.inclusion_tag("ratings/matches_and_chat.html")
def matches_and_chat(season: Season) -> dict[str, Any]:
    """The latest matches and chat."""
    lines = list(chat.shown(season, timezone.now())[:CHAT_LINES])
    return {
        "season": season,
        "matches": list(newest_first(season)[:MATCHES]) if season.traits.has_matches else [],
        "chat": lines,
        "provisional": _provisional(season) if lines else set(),
    }


@register.simple_tag
def with_markets(season: Season, matches: Iterable[Match]) -> list[tuple[Match, Market | None]]:
    matches = list(matches)
    markets = markets_of(season, (match.trade for match in matches))
    return [(match, markets.get(match.trade.market_id)) for match in matches]


def _provisional(season: Season) -> set[int]:
    if not season.traits.has_matches:
        return set()
    current = Revision.objects.current().filter(season=season)
    rows = Standing.objects.filter(revision__in=current, board=Board.RATING)
    return set(rows.filter(status=Standing.Status.PROVISIONAL).values_list("entry", flat=True))


@register.inclusion_tag("ratings/parts/closes.html")
def daily_closes(run: Run) -> dict[str, Any]:
    closes = [micros(run.tape.season.rules.starting_cash), *run.closes]
    days = [
        {
            "date": date_of(day),
            "close": close,
            "change": close - before,
            "return": close / before - 1 if before > 0 else None,
        }
        for day, (before, close) in enumerate(pairwise(closes), run.tape.first_ts // DAY)
    ]
    return {"run": run, "days": days[::-1]}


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
def visible_changes(revision: Revision) -> list[dict[str, Any]]:
    """Its changes with their figures as text, without those too small to show in it."""

    def shown(board: str, side: dict[str, Any] | None) -> dict[str, Any] | None:
        if side is None or side["figure"] is None:
            return side
        if board == Board.COMPOSITE and side["status"] == Standing.Status.DISQUALIFIED:
            return side | {"figure": None}  # 0.1.0 stored a score
        formats: dict[str, Callable[[Any], str]] = {Board.PNL: signed_money, Board.RATING: rating}
        return side | {"figure": formats.get(board, partial(number, places=2))(side["figure"])}

    changes = (
        change | {when: shown(change["board"], change[when]) for when in ("before", "after")}
        for change in revision.changes
    )
    return [change for change in changes if change["before"] != change["after"]]


@register.filter
def edge(value: Fraction | float | None, places: int = 2) -> str:
    """Rounded down, so that a narrow draw never reads as the edge that wins."""
    if value is None:
        return MISSING
    steps = 10 ** (places + 2)
    return percent(Fraction(math.floor(Fraction(str(value)) * steps), steps), places)


@register.filter
def significant(value: Fraction) -> str:
    """Six significant digits and no exponent, for prices of any size."""
    return f"{Decimal(f'{float(value):.6g}'):,f}"


@register.filter
def reason_label(code: str) -> str:
    return dict(Reason.choices).get(code, code)

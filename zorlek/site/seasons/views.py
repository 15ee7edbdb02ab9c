"""The home page, the list of seasons, and a season's overview and its smaller pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import may_see, season_by_link, season_for, seasons_for
from arena.models import Run
from ratings import feedback, standings
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring.divisions import DIVISIONS
from ratings.views.cache import Page, cached_page, is_personal
from seasons import calendar
from seasons.formats import WITH_MATCHES
from seasons.icalendar import calendar_file
from seasons.models import Season, Stage
from submissions.entries import entry_of
from submissions.models import Disqualification, Entry
from submissions.starters import EXAMPLES
from zorlek.lib.web import attachment, page_of
from zorlek.site import refreshing
from zorlek.site.docs.views import python_html
from zorlek.site.markets.listing import listing_of
from zorlek.site.seasons.race import race

PODIUM = 3
ON_HOME = 6
PAST_PER_PAGE = 12
MARKETS_SHOWN = 10
_EXAMPLE_BOT_HTML = python_html(EXAMPLES["rebound"])
ANNOUNCEMENTS_PER_PAGE = 50
FEEDBACK_PER_PAGE = 100


@dataclass(frozen=True)
class Card:
    season: Season
    leaders: list[Standing]


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    listed = _with_entry_count(seasons_for(request.user)).filter(cancelled_at=None)
    current = _current(listed, now)
    shown = [*current, *_past(listed, now)[:ON_HOME]][:ON_HOME]
    practice = (s for s in current if s.is_practice and s.takes_entries(now))
    context = {
        "cards": _cards(shown),
        "practice": next(practice, None),
        "divisions": DIVISIONS,
        "specimen": _EXAMPLE_BOT_HTML,
    }
    return render(request, "seasons/home.html", context)


@require_safe
def seasons(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    listed = _with_entry_count(seasons_for(request.user))
    page = page_of(request, _past(listed, now), PAST_PER_PAGE)
    context = {"current": _cards(_current(listed, now)), "past": _cards(list(page)), "page": page}
    return render(request, "seasons/seasons.html", context)


@require_safe
def season(request: HttpRequest, slug: str) -> HttpResponse:
    """An open page polls, so those polls are served from a shared cache."""
    draw = partial(_overview, request, slug)
    is_shared = "HX-Request" in request.headers and not is_personal(request)
    html, status = cached_page(request.get_full_path(), None, draw) if is_shared else draw()
    return HttpResponse(html, status=status)


def _overview(request: HttpRequest, slug: str) -> Page:
    now = timezone.now()
    season = get_object_or_404(_with_entry_count(Season.objects.all()), slug=slug)
    context = {
        "season": season,
        "steps": calendar.steps(season)[1:],
        "entry": entry_of(season, request.user),
        "poll_seconds": refreshing.seconds_for(season, now),
    }
    if may_see(request.user, season):
        context |= _standings_context(season, now)
    return render_to_string("seasons/season.html", context, request), 200


def _standings_context(season: Season, now: datetime) -> dict[str, Any]:
    out = Disqualification.objects.in_force().filter(entry__season=season)
    context = race(season, now)
    if listing := listing_of(season, now):
        context |= listing.context | {"movers": listing.movers(MARKETS_SHOWN)}
    return context | {
        "shows_standings": True,
        "awaits_lock": refreshing.awaits_lock(season, now),
        "disqualifications": out.select_related("entry__bot"),
    }


def _with_entry_count(seasons: QuerySet[Season]) -> QuerySet[Season]:
    public = Entry.objects.public().filter(season=OuterRef("pk"), is_baseline=False)
    count = public.order_by().values("season").annotate(count=Count("*")).values("count")
    return seasons.annotate(entry_count=Coalesce(Subquery(count), 0))


def _current(seasons: QuerySet[Season], now: datetime) -> list[Season]:
    """Seasons that can be entered, then those under way, then those still to come."""
    return sorted(
        seasons.filter(closes__gt=now, cancelled_at=None),
        key=lambda s: (not s.takes_entries(now), now < s.window_opens, s.closes, s.slug),
    )


def _past(seasons: QuerySet[Season], now: datetime) -> QuerySet[Season]:
    return seasons.exclude(closes__gt=now, cancelled_at=None).order_by("-closes", "slug")


def _cards(seasons: Sequence[Season]) -> list[Card]:
    rated = Q(revision__season__format__in=WITH_MATCHES)
    top = Standing.objects.filter(
        ~rated & Q(board=Board.COMPOSITE) | rated & Q(board=Board.RATING),
        revision__in=Revision.objects.current().filter(season__in=seasons),
        slice=Slice.SEASON,
        status=Standing.Status.RANKED,
        rank__lte=PODIUM,
    )
    leaders = defaultdict(list)
    for standing in top.select_related("entry__bot").defer("detail"):
        leaders[standing.entry.season_id].append(standing)
    return [Card(season, leaders[season.pk][:PODIUM]) for season in seasons]


@require_safe
def announcements(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_by_link(slug)
    rows = season.announcements.select_related("by")
    page = page_of(request, rows, ANNOUNCEMENTS_PER_PAGE)
    context = {"season": season, "announcements": page}
    return render(request, "seasons/announcements.html", context)


@require_safe
def calendar_download(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_by_link(slug)
    headers = attachment(f"{season.slug}.ics", "text/calendar; charset=utf-8")
    return HttpResponse(calendar_file(season, timezone.now()), headers=headers)


@require_safe
def feedback_board(request: HttpRequest, slug: str) -> HttpResponse:
    """The Feedback board, with the final ranks beside it after the close."""
    season = season_for(request.user, slug)
    tape = season.tapes.filter(stage=Stage.FEEDBACK).first()
    revision = standings.latest(season) if season.has_closed(timezone.now()) else None
    final = standings.rows(revision, Board.COMPOSITE).defer("detail") if revision else ()
    by_entry = {row.entry_id: row for row in final}
    rows = feedback.board(season)
    pairs = [(row, by_entry.get(row.run.entry_id)) for row in rows]
    context = {
        "season": season,
        "tape": tape,
        "has_final": bool(by_entry),
        "is_running": any(row.run.status in Run.ACTIVE for row in rows),
        "page": page_of(request, pairs, FEEDBACK_PER_PAGE),
    }
    return render(request, "seasons/feedback.html", context, status=200 if tape else 404)

"""The home page, the list of seasons and a season's overview."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.tape_store.access import public_tape
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring.divisions import DIVISIONS
from seasons import calendar
from seasons.formats import WITH_MATCHES
from seasons.models import Season
from submissions.entries import entry_of
from submissions.models import Disqualification
from submissions.starters import EXAMPLES
from zorlek.site.pages.docs import python_html

PODIUM = 3
ON_HOME = 6
PAST_PER_PAGE = 12
_SPECIMEN_HTML = python_html(EXAMPLES["rebound"])


@dataclass(frozen=True)
class Card:
    season: Season
    leaders: list[Standing]


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    current = _current(now)
    shown = [*current, *_past(now)[:ON_HOME]][:ON_HOME]
    practice = (s for s in current if s.is_practice and s.takes_entries(now))
    context = {
        "cards": _cards(shown),
        "practice": next(practice, None),
        "divisions": DIVISIONS,
        "specimen": _SPECIMEN_HTML,
    }
    return render(request, "pages/home.html", context)


@require_safe
def seasons(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    page = Paginator(_past(now), PAST_PER_PAGE).get_page(request.GET.get("page"))
    context = {"current": _cards(_current(now)), "past": _cards(list(page)), "page": page}
    return render(request, "pages/seasons.html", context)


@require_safe
def season(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_object_or_404(_counted(), slug=slug)
    out = Disqualification.objects.in_force().filter(entry__season=season)
    context = {
        "season": season,
        "tape": public_tape(season, timezone.now()),
        "steps": calendar.steps(season)[1:],
        "entry": entry_of(season, request.user),
        "disqualifications": out.select_related("entry__bot"),
    }
    return render(request, "pages/season.html", context)


def _counted() -> QuerySet[Season]:
    return Season.objects.annotate(entry_count=Count("entries"))


def _current(now: datetime) -> list[Season]:
    """Those that can be entered, then those under way, then those still to come."""
    return sorted(
        _counted().filter(closes__gt=now),
        key=lambda s: (not s.takes_entries(now), now < s.window_opens, s.closes, s.slug),
    )


def _past(now: datetime) -> QuerySet[Season]:
    return _counted().filter(closes__lte=now).order_by("-closes", "slug")


def _cards(seasons: Sequence[Season]) -> list[Card]:
    rated = Q(revision__season__format__in=WITH_MATCHES)
    top = Standing.objects.filter(
        ~rated & Q(board=Board.COMPOSITE) | rated & Q(board=Board.RATING),
        revision__in=Revision.objects.current().filter(season__in=seasons),
        slice=Slice.SEASON,
        status=Standing.Status.RANKED,
        position__lte=PODIUM,
    )
    leaders = defaultdict(list)
    for standing in top.select_related("entry__bot").defer("detail"):
        leaders[standing.entry.season_id].append(standing)
    return [Card(season, leaders[season.pk][:PODIUM]) for season in seasons]

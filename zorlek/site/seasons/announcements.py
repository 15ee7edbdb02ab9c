"""A season's announcements, and its calendar file."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_by_link
from seasons.icalendar import calendar_file
from zorlek.lib.web import attachment

PER_PAGE = 50


@require_safe
def announcements(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_by_link(slug)
    rows = season.announcements.select_related("by")
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    context = {"season": season, "announcements": page}
    return render(request, "seasons/announcements.html", context)


@require_safe
def calendar(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_by_link(slug)
    headers = attachment(f"{season.slug}.ics", "text/calendar; charset=utf-8")
    return HttpResponse(calendar_file(season, timezone.now()), headers=headers)

"""Keeps an unlisted season's boards, runs and records from everyone but its entrants.

It goes by the address, so a new page under a season is closed until it is listed in `OPEN`.
"""

import re
from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone

from seasons.models import Season
from seasons.visibility import unlisted_slugs, visible_seasons
from submissions import tokens

View = Callable[[HttpRequest], HttpResponse]

OF_SEASON = re.compile(r"(?:/api/v1)?/seasons/([\w-]+)/(.+)")
# The views also read an id with leading zeros, a sign, spaces or underscores.
BY_NUMBER = re.compile(r"(?:/api/v1)?/(runs|matches|entries|awards|appeals)/[^/1-9]*([0-9_]{1,40})")
LOOKUPS = {
    "runs": "tapes__runs",
    "matches": "trades",
    "entries": "entries",
    "awards": "entries__awards",
    "appeals": "entries__appeals",
}
# What someone who was given the link needs, to build a bot and enter it.
OPEN = re.compile(
    r"(methodology|announcements|join|submit|register|challenges|registrations|versions)\b.*"
    r"|calendar\.ics|(feedback-)?tape\.parquet"
)


def guard_unlisted_seasons(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        slug = _unlisted_season(request)
        if slug is None or visible_seasons(_visitor(request)).filter(slug=slug).exists():
            return get_response(request)
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": "Only its season's entrants may see that."}, status=404)
        return render(request, "organising/unlisted.html", status=404)

    return middleware


def _unlisted_season(request: HttpRequest) -> str | None:
    if page := OF_SEASON.fullmatch(request.path_info):
        is_entering = request.method == "POST" and page[2] == "entries"
        is_open = is_entering or OPEN.fullmatch(page[2])
        return page[1] if not is_open and page[1] in unlisted_slugs() else None
    if (row := BY_NUMBER.match(request.path_info)) and unlisted_slugs():
        pk = int(row[2].replace("_", "") or 0)
        owner = Season.objects.filter(**{LOOKUPS[row[1]]: pk}, unlisted=True)
        return owner.values_list("slug", flat=True).first()
    return None


def _visitor(request: HttpRequest) -> User | AnonymousUser:
    """The API knows its callers by token, and ignores cookies."""
    if not request.path_info.startswith("/api/"):
        return request.user
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    token = tokens.find(secret, timezone.now())
    return token.user if token else AnonymousUser()

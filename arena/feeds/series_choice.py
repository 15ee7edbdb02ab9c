"""Choosing series in the admin: a searchable field, and the projected number of markets."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar, cast

from django import forms
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from arena.feeds.series import Series, SeriesProjection, check_count, search
from arena.feeds.venue import current_venue, pace_of
from seasons.models import Season
from zorlek.lib.errors import InputError, PlatformError

CACHED_FOR = 600  # seconds
RESULTS = 30
FETCH_DAYS = 35
PERMISSIONS = ("seasons.add_season", "seasons.change_season", "arena.add_tape")
UNCHECKED = "The series cannot be checked just now, so try again in a minute."

Answer = TypeVar("Answer")


def running_series() -> list[Series]:
    return _cached("all", current_venue().list_series)


def projection_of(season: Season, series: Sequence[Series]) -> SeriesProjection:
    """Over its longest stage or, if it is given a tape, over the usual fetch."""
    stages = (season.live_starts - season.window_closes, season.closes - season.live_starts)
    days = max(stages) / timedelta(1) if season.chooses_universe else FETCH_DAYS
    venue, now = current_venue(), int(time.time())
    paces = [_cached(each.venue_id, partial(pace_of, venue, each, now)) for each in series]
    return SeriesProjection(paces, days, season.has_live_feed)


def _cached(key: str, ask: Callable[[], Answer]) -> Answer:
    return cast(Answer, cache.get_or_set(f"series:{key}", ask, CACHED_FOR))


def suggest(request: HttpRequest) -> JsonResponse:
    """The field's search results, in the form that the admin's Select2 reads."""
    if not any(map(request.user.has_perm, PERMISSIONS)):
        raise PermissionDenied
    try:
        found = search(running_series(), request.GET.get("term", ""))
    except PlatformError as error:
        return JsonResponse({"results": [{"id": "", "text": str(error), "disabled": True}]})
    results = [{"id": each.slug, "text": f"{each.title} ({each.slug})"} for each in found[:RESULTS]]
    return JsonResponse({"results": results})


class SeriesSelect(forms.SelectMultiple):
    """Only the chosen series are in the page. Select2 asks `suggest` for the rest."""

    class Media:
        js = (
            "admin/js/vendor/jquery/jquery.min.js",
            "admin/js/vendor/select2/select2.full.min.js",
            "admin/js/jquery.init.js",
            "admin/js/autocomplete.js",
            "js/series.js",
        )
        css = {"screen": ("admin/css/vendor/select2/select2.min.css", "admin/css/autocomplete.css")}

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        self.choices = [(slug, slug) for slug in value or ()]
        select2 = {
            "class": "admin-autocomplete",
            "data-ajax--url": reverse("admin:seasons_season_series"),
            "data-ajax--delay": 250,
            "data-theme": "admin-autocomplete",
            "data-placeholder": "Search, as in weather or btc",
            "data-width": "100%",
        }
        return super().get_context(name, value, {**(attrs or {}), **select2})


class SeriesField(forms.Field):
    """Slugs in, and a list of `Series` out."""

    widget = SeriesSelect

    def prepare_value(self, value: Any) -> list[str]:
        return [each["slug"] if isinstance(each, dict) else each for each in value or ()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.prepare_value(initial) != self.prepare_value(data)

    def to_python(self, value: Any) -> list[Series]:
        slugs = list(dict.fromkeys(filter(None, value or ())))
        try:
            check_count(slugs)
            running = {each.slug: each for each in running_series()} if slugs else {}
            return [running.get(slug) or current_venue().find_series(slug) for slug in slugs]
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        except PlatformError as error:
            raise forms.ValidationError(f"{UNCHECKED} {error}") from None

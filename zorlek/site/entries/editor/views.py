"""The editor's part of the Submit page, and the requests that static/js/editor.js makes."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena.access import season_by_link
from seasons.models import Season
from submissions import entries, uploads
from submissions.checks.requirements import ALLOWED
from submissions.models import Version
from submissions.starters import STARTERS
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in
from zorlek.site.entries.access import own_version
from zorlek.site.entries.editor import drafts, tries
from zorlek.site.models import Draft, Try
from zorlek.site.seasons.joining import admission_refusal

VERSIONS_LISTED = 50  # an older one is opened from its own page


class SourceField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (value or "").replace("\r\n", "\n")  # as browsers send line ends


class DraftForm(forms.Form):
    revision = forms.IntegerField(min_value=0, max_value=2**31 - 2)
    source = SourceField(required=False, max_length=drafts.MAX_SOURCE)
    packages = forms.MultipleChoiceField(required=False, choices=[(n, n) for n in ALLOWED])


class Remark(NamedTuple):
    text: str
    tone: str
    line: int | None  # in the file that the editor shows


def editor_context(user: User, season: Season, now: datetime) -> dict[str, Any]:
    draft = drafts.draft_of(user, season, now)
    drafts.update_if_unedited(draft, now)
    origin, entry = drafts.origin_of(draft), entries.entry_of(season, user)
    versions = entry.versions.defer("log", "lock")[:VERSIONS_LISTED] if entry else []
    return _result_context(draft, now) | {
        "origin": origin,
        "packages": [(name, origin.pin(name)) for name in ALLOWED],
        "versions": versions,
        "newer": drafts.newer_version(draft),
    }


def _result_context(draft: Draft, now: datetime) -> dict[str, Any]:
    own = Try.objects.filter(user=draft.user, season=draft.season).defer("package")
    latest = own.order_by("pk").last()
    result = latest.result if latest else {}
    return {
        "season": draft.season,
        "draft": draft,
        "try": latest,
        "position": tries.position(latest, now) if latest else None,
        "result": result,
        "remarks": _remarks(result, drafts.origin_of(draft).path) if result else [],
    }


def _remarks(result: dict[str, Any], path: str) -> list[Remark]:
    # "bot.py, line 3: ..." from the checks, and "... at bot.py, line 3." from the sandbox.
    place = re.compile(rf"(?:^| at ){re.escape(path)}, line (\d+)")
    return [
        Remark(text, tone, int(found[1]) if (found := place.search(text)) else None)
        for kind, tone in (("problems", "bad"), ("warnings", "warn"))
        for text in result.get(kind, ())
    ]


def _check_may_edit(request: HttpRequest, season: Season, now: datetime) -> None:
    entry = entries.entry_of(season, request.user)
    if entry:
        uploads.check_may_upload(entry, signed_in(request), now)
    elif season.traits.on_chain or not entries.may_enter(season, request.user, now):
        raise Refused(f"{season} is not taking bots now.")
    elif refusal := admission_refusal(season, request):
        raise Refused(refusal)


@login_required
@require_POST
def start(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_by_link(slug), timezone.now()
    name = request.POST.get("origin", "")
    origin: Version | str = name
    if name not in STARTERS:
        origin = own_version(request, int(name) if re.fullmatch(r"[0-9]{1,18}", name) else 0)
        if origin.entry.season != season:
            raise Http404
    try:
        _check_may_edit(request, season, now)
        draft = drafts.draft_of(signed_in(request), season, now)
        if "replace" not in request.POST and drafts.is_edited(draft, drafts.origin_of(draft)):
            context = {"season": season, "origin": origin, "name": name}
            return render(request, "entries/editor/replace.html", context)
        drafts.start(draft, origin, now)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("submit", slug)


@require_POST
def save(request: HttpRequest, slug: str) -> HttpResponse:
    return _save_and(lambda draft, now: None, request, slug)


@require_POST
def try_draft(request: HttpRequest, slug: str) -> HttpResponse:
    def queue(draft: Draft, now: datetime) -> None:
        _check_may_edit(request, draft.season, now)
        tries.enqueue(draft, now)

    return _save_and(queue, request, slug)


def _save_and(
    action: Callable[[Draft, datetime], None], request: HttpRequest, slug: str
) -> HttpResponse:
    """A draft is saved even after the deadline, and even if `action` is refused."""
    if not request.user.is_authenticated:
        return JsonResponse({"error": "You are signed out."}, status=401)
    draft, form = _own_draft(request, slug), DraftForm(request.POST)
    if not form.is_valid():
        why = " ".join(str(error) for errors in form.errors.values() for error in errors)
        return JsonResponse({"error": f"The draft cannot be saved. {why}"}, status=400)
    try:
        drafts.save(draft, **form.cleaned_data)
    except drafts.Conflict as conflict:
        latest = _own_draft(request, slug).revision
        return JsonResponse({"error": str(conflict), "revision": latest}, status=409)
    try:
        action(draft, timezone.now())
    except Refused as refusal:
        return JsonResponse({"revision": draft.revision, "refusal": str(refusal)})
    return JsonResponse({"revision": draft.revision})


@require_safe
@never_cache
def result(request: HttpRequest, slug: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponse(status=401)  # a redirect would put the sign-in page in the panel
    context = _result_context(_own_draft(request, slug), timezone.now())
    return render(request, "entries/editor/result.html", context)


def _own_draft(request: HttpRequest, slug: str) -> Draft:
    """A 404 if there is no draft: only the Submit page makes one, after checking admission."""
    season, user = season_by_link(slug), signed_in(request)
    if not Draft.objects.filter(user=user, season=season).exists():
        raise Http404("There is no draft.")
    return drafts.draft_of(user, season, timezone.now())

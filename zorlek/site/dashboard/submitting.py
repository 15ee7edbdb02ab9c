"""Entering and uploading, in one form."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from seasons.models import Format, Season
from submissions import entries, uploads
from submissions.models import Entry, Version
from submissions.starters import STARTERS
from zorlek.errors import PlatformError, Refused
from zorlek.site.dashboard.forms import FirstUploadForm, UploadForm
from zorlek.site.jobs import dispatch
from zorlek.web import attachment, signed_in

STORE_FAILED = "We could not store the file, which is our fault. Please send it again."


@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_object_or_404(Season, slug=slug)
    if season.format == Format.CHAIN:
        return redirect("chain-register", slug)
    entry = entries.entry_of(season, request.user)
    kind = UploadForm if entry else FirstUploadForm
    posted = request.method == "POST" and request.user.is_authenticated
    form = kind(request.POST, request.FILES) if posted else kind()
    now = timezone.now()  # after the last byte has arrived
    if form.is_valid():
        try:
            version = _receive(season, entry, signed_in(request), form, now)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        except PlatformError:
            form.add_error(None, STORE_FAILED)
        else:
            dispatch.version_received(version)
            return redirect("entry", version.entry_id)
    context = {
        "season": season,
        "entry": entry,
        "form": form,
        "is_open": uploads.takes_uploads(entry, now) if entry else season.takes_entries(now),
        "closes": uploads.uploads_close(entry) if entry else season.entries_close,
        "upcoming": now < season.window_opens,
        "starters": [s for s in STARTERS.values() if season.format == Format.ARENA or not s.desk],
    }
    return render(request, "pages/submit.html", context)


@transaction.atomic
def _receive(
    season: Season, entry: Entry | None, user: User, form: UploadForm, now: datetime
) -> Version:
    """A refused first upload leaves no empty entry behind."""
    entry = entry or entries.enter(season, user, form.cleaned_data["name"], now, attested=True)
    return uploads.receive(entry, user, form.cleaned_data["package"], now)


@require_safe
def starter(request: HttpRequest, name: str) -> HttpResponse:
    if name not in STARTERS:
        raise Http404
    headers = attachment(f"{name}.zip", "application/zip")
    return HttpResponse(STARTERS[name].package(), headers=headers)

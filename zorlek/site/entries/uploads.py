"""The Submit page, and each version's page and actions: download, restore, confirm and choose."""

from datetime import datetime
from functools import partial
from pathlib import PurePath

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.access import runs_of, season_by_link
from arena.runs import holding, versions
from seasons.models import Season
from submissions import entries, uploads
from submissions.checks.archive import MAX_ZIP_BYTES
from submissions.checks.requirements import ALLOWED
from submissions.checks.zips import zip_files
from submissions.forms import EntryForm
from submissions.models import Entry, Version
from submissions.starters import STARTERS
from zorlek.lib import store
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.web import attachment, signed_in
from zorlek.site.entries.access import own_version, reported
from zorlek.site.entries.arrival import arrived_at
from zorlek.site.entries.editor import drafts
from zorlek.site.entries.editor.views import editor_context
from zorlek.site.entries.results import with_results
from zorlek.site.jobs import dispatch
from zorlek.site.seasons.joining import admission_refusal

STORE_FAILED = "We could not store the file, which is our fault. Please send it again."


class VersionForm(forms.Form):
    note = forms.CharField(
        label="Note (optional)",
        required=False,
        max_length=uploads.MAX_NOTE_LENGTH,
        help_text="What changed. Only your team sees it.",
    )


class UploadForm(VersionForm):
    package = forms.FileField(
        label="Your bot",
        help_text="A zip of up to 1 MB, or a single .py file.",
        widget=forms.FileInput({"accept": ".zip,.py", "data-max-bytes": MAX_ZIP_BYTES}),
    )

    field_order = ["package", "note"]

    def clean_package(self) -> bytes:
        file: UploadedFile = self.cleaned_data["package"]
        name, data = PurePath(file.name or ""), file.read()
        return zip_files({f"{name.stem}.py": data}) if name.suffix.lower() == ".py" else data


class FirstUploadForm(EntryForm, UploadForm):
    field_order = ["name", "package", "note"]


class SubmitDraftForm(VersionForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)


class FirstDraftForm(EntryForm, SubmitDraftForm):
    field_order = ["name", "note"]


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_by_link(slug)
    if season.traits.on_chain:
        return redirect("chain-register", slug)
    if entries.may_enter(season, request.user, timezone.now()) and admission_refusal(
        season, request
    ):
        return redirect("join", slug)
    entry = entries.entry_of(season, request.user)
    posted = request.method == "POST" and request.user.is_authenticated
    in_editor = "revision" in request.POST if posted else "upload" not in request.GET
    later, first = (SubmitDraftForm, FirstDraftForm) if in_editor else (UploadForm, FirstUploadForm)
    kind = later if entry else partial(first, season=season)
    form = kind(request.POST, request.FILES) if posted else kind()
    now = arrived_at(request)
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
    own_deadline = entries.extension_of(season, request.user) or season.entries_close
    context = {
        "season": season,
        "entry": entry,
        "form": form,
        "is_open": uploads.takes_uploads(entry, now)
        if entry
        else entries.may_enter(season, request.user, now),
        "closes": uploads.uploads_close(entry) if entry else own_deadline,
        "upcoming": now < season.window_opens,
        "allowed": list(ALLOWED),
        "starters": [s for s in STARTERS.values() if season.traits.has_desk or not s.desk],
    }
    if in_editor and context["is_open"] and request.user.is_authenticated:
        context |= editor_context(signed_in(request), season, now)
    return render(request, "entries/submit.html", context)


@transaction.atomic
def _receive(
    season: Season, entry: Entry | None, user: User, form: VersionForm, now: datetime
) -> Version:
    """A refused first upload leaves no empty entry behind."""
    entry = entry or entries.enter(season, user, form.cleaned_data["name"], now, attested=True)
    given = form.cleaned_data
    if isinstance(form, SubmitDraftForm):
        draft = drafts.draft_of(user, season, now)
        return drafts.submit(draft, entry, given["revision"], given["seen"], given["note"], now)
    filename = form.files["package"].name or ""  # type: ignore[union-attr]
    return uploads.receive(
        entry, user, given["package"], now, filename=filename, note=given["note"]
    )


@require_safe
def starter(request: HttpRequest, name: str) -> HttpResponse:
    if name not in STARTERS:
        raise Http404
    headers = attachment(f"{name}.zip", "application/zip")
    return HttpResponse(STARTERS[name].package(), headers=headers)


@login_required
@require_safe
@never_cache
def version(request: HttpRequest, pk: int) -> HttpResponse:
    version, now = own_version(request, pk), timezone.now()
    context = {
        "version": version,
        "entry": version.entry,
        "result": with_results(version.entry, [version], now)[0][1],
        "runs": runs_of(version.entry.season, now).filter(version=version).order_by("-pk"),
        "takes_uploads": uploads.takes_uploads(version.entry, now),
        "may_confirm": version.held and now < holding.confirm_by(version),
    }
    return render(request, "entries/version.html", context)


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    headers = attachment(f"{version.entry.bot.slug}-{version}.zip", "application/zip")
    return HttpResponse(store.get(version.package), headers=headers)


@login_required
@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    data = store.get(version.package)
    try:
        version = uploads.receive(version.entry, signed_in(request), data, arrived_at(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        dispatch.version_received(version)
    return redirect("entry", version.entry_id)


@login_required
@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    with reported(request, f"Version {version} is now active."):
        versions.confirm(version, signed_in(request), arrived_at(request))
        dispatch.start_due_work()
    return redirect("entry", version.entry_id)


@login_required
@require_POST
def note(request: HttpRequest, pk: int) -> HttpResponse:
    with reported(request, "The note is saved."):
        uploads.set_note(own_version(request, pk), request.POST.get("note", ""))
    return redirect("version", pk)


@login_required
@require_POST
def choose(request: HttpRequest, pk: int) -> HttpResponse:
    version, user, now = own_version(request, pk), signed_in(request), timezone.now()
    if "latest" in request.POST:
        with reported(request, "Your latest accepted upload counts."):
            versions.follow_latest(version.entry, user, now)
    else:
        with reported(request, f"Version {version} counts, whatever you upload later."):
            versions.choose(version, user, now)
    return redirect("entry", version.entry_id)

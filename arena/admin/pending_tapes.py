"""The admin's pages for giving a season its tape: choose a source, look at it, confirm."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone

from arena.models import PendingTape
from arena.pending_tapes.changes import confirm_tape, discard_tape, retry_fetch
from arena.pending_tapes.forms import SOURCES, TapeUpload
from arena.pending_tapes.jobs import start_fetching
from zorlek.lib.errors import InputError, PlatformError, Refused


def choose(tapes: admin.ModelAdmin, request: HttpRequest) -> HttpResponse:
    _require_permission(tapes, request)
    waiting = PendingTape.objects.select_related("season").order_by("pk")
    season = request.POST.get("season") or request.GET.get("season", "")
    if earlier := next((each for each in waiting if str(each.season_id) == season), None):
        if request.POST:
            messages.warning(request, "This season has a tape waiting. Discard it to use another.")
        return redirect("admin:arena_tape_pending", earlier.pk)
    source = request.GET.get("source", "")
    kind = SOURCES.get(source, TapeUpload)
    form = kind(request.POST or None, request.FILES or None, initial={"season": season})
    if form.is_valid():
        try:
            return redirect("admin:arena_tape_pending", form.save().pk)
        except (InputError, PlatformError, Refused) as error:
            in_file = isinstance(error, InputError) and "file" in form.fields
            form.add_error("file" if in_file else None, str(error))
    context = {
        "title": "Give a season its tape",
        "sources": [(name, each.title, each is kind) for name, each in SOURCES.items()],
        "season": season,
        "waiting": waiting,
        "adminform": AdminForm(form, [(None, {"fields": list(form.fields)})], {}),  # type: ignore[arg-type]
    }
    return _page(tapes, request, "choose", context)


def review(tapes: admin.ModelAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    _require_permission(tapes, request)
    pending = PendingTape.objects.filter(pk=pk).first()
    if pending is None:
        messages.warning(request, "That tape has already been confirmed or discarded.")
        return redirect("admin:arena_tape_changelist")
    if request.method == "POST":
        try:
            return _act(tapes, request, pending)
        except (InputError, PlatformError, Refused) as error:
            messages.error(request, str(error))
            return redirect(request.path)
    context = {
        "title": f"Tape for {pending.season}",
        "pending": pending,
        "tape": pending.preview,
        "running": pending.lease_until and pending.lease_until > timezone.now(),
    }
    return _page(tapes, request, "pending", context)


def _act(tapes: admin.ModelAdmin, request: HttpRequest, pending: PendingTape) -> HttpResponse:
    match request.POST.get("action"):
        case "confirm":
            tape = confirm_tape(pending, timezone.now())
            tapes.log_addition(request, tape, f"{pending.description}.")
            messages.success(request, f"{tape.season} has its tape.")
            return redirect("admin:arena_tape_change", tape.pk)
        case "discard":
            discard_tape(pending, timezone.now())
            messages.success(request, "The tape is discarded.")
            source = "&source=fetch" if pending.request else ""
            return redirect(f"{reverse('admin:arena_tape_add')}?season={pending.season_id}{source}")
        case "retry":
            retry_fetch(pending)
            start_fetching()
    return redirect(request.path)


def _require_permission(tapes: admin.ModelAdmin, request: HttpRequest) -> None:
    if not tapes.has_add_permission(request):
        raise PermissionDenied


def _page(
    tapes: admin.ModelAdmin, request: HttpRequest, name: str, context: dict[str, Any]
) -> HttpResponse:
    context = tapes.admin_site.each_context(request) | {"opts": tapes.opts} | context
    return TemplateResponse(request, f"admin/arena/tape/{name}.html", context)

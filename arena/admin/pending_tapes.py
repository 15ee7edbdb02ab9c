"""The admin's pages for giving a season its tape: choose a source, look at it, confirm."""

from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from arena.admin.secrecy import check_and_log_tape_access
from arena.models import PendingTape
from arena.pending_tapes.changes import confirm_tape, discard_tape, retry_fetch
from arena.pending_tapes.forms import SampleChoice, SeasonChoice, TapeFetch, TapeUse
from arena.pending_tapes.jobs import start_fetching
from arena.pending_tapes.upload import TapeUpload
from arena.pending_tapes.uses import days_of, shortfall
from seasons.models import Stage
from submissions.conduct import require_impartial
from zorlek.lib.admin import admin_page
from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.web import signed_in

SOURCES: dict[str, type[SeasonChoice]] = {
    "upload": TapeUpload,
    "sample": SampleChoice,
    "fetch": TapeFetch,
}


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
    initial = {"season": season, "series": request.GET.getlist("series")}
    form = kind(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        try:
            require_impartial(signed_in(request), form.cleaned_data["season"])
            return redirect("admin:arena_tape_pending", form.save().pk)
        except (InputError, PlatformError, Refused) as error:
            in_file = isinstance(error, InputError) and "file" in form.fields
            form.add_error("file" if in_file else None, str(error))
    context = {
        "title": "Give a season its tape",
        "sources": [(name, each.title, each is kind) for name, each in SOURCES.items()],
        "season": season,
        "waiting": waiting,
        "adminform": AdminForm(form, form.fieldsets(), {}),  # type: ignore[arg-type]
    }
    return admin_page(tapes, request, "admin/arena/tape/choose.html", context)


def review(tapes: admin.ModelAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    _require_permission(tapes, request)
    pending = PendingTape.objects.filter(pk=pk).first()
    if pending is None:
        messages.warning(request, "That tape has already been confirmed or discarded.")
        return redirect("admin:arena_tape_changelist")
    user, now, sha256 = signed_in(request), timezone.now(), (pending.preview or {}).get("sha256")
    require_impartial(user, pending.season)
    check_and_log_tape_access(pending.season, user, "Its preview", now, sha256 or "")
    action = request.POST.get("action")
    form = TapeUse(pending, now, request.POST if action == "confirm" else None)
    try:
        if form.is_valid():
            return _confirm(tapes, request, pending, form)
        if action == "discard":
            discard_tape(pending, now)
            messages.success(request, "The tape is discarded.")
            source = "&source=fetch" if pending.request else ""
            return redirect(f"{reverse('admin:arena_tape_add')}?season={pending.season_id}{source}")
        if action == "retry":
            retry_fetch(pending)
            start_fetching()
            return redirect(request.path)
    except (InputError, PlatformError, Refused) as error:
        messages.error(request, str(error))
    context = {
        "title": f"Tape for {pending.season}",
        "pending": pending,
        "tape": pending.preview,
        "form": form,
        "running": pending.lease_until and pending.lease_until > timezone.now(),
    }
    return admin_page(tapes, request, "admin/arena/tape/pending.html", context)


def _confirm(
    tapes: admin.ModelAdmin, request: HttpRequest, pending: PendingTape, form: TapeUse
) -> HttpResponse:
    given = confirm_tape(pending, timezone.now(), **form.choices(), by=signed_in(request))
    for tape in given:
        tapes.log_addition(request, tape, f"{pending.description}.")
        is_live = tape.stage == Stage.LIVE
        messages.success(request, f"{tape.season} has its {'' if is_live else 'feedback '}tape.")
        if is_live and (warning := shortfall(tape.season, days_of(tape.first_ts, tape.last_ts))):
            messages.warning(request, f"{warning} Replace it from the season's Tools.")
    return redirect("admin:arena_tape_change", given[0].pk)


def _require_permission(tapes: admin.ModelAdmin, request: HttpRequest) -> None:
    if not tapes.has_add_permission(request):
        raise PermissionDenied

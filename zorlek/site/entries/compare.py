"""Any two of an entry's versions side by side: their figures, and a diff of their source."""

from datetime import datetime

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena.access import runs_of
from arena.models import Run
from seasons.models import Stage
from submissions.models import Entry, Version
from submissions.screening import unpacked
from zorlek.site.entries.access import own_entry
from zorlek.site.entries.diffs import diff
from zorlek.site.runs.compare import Side, comparison, run_label


@login_required
@require_safe
@never_cache
def compare(request: HttpRequest, pk: int) -> HttpResponse:
    """By default `new` is the latest version, and `old` is the one before `new`."""
    entry, now = own_entry(request, pk), timezone.now()
    versions = list(entry.versions.defer("log", "lock"))
    if not versions:
        raise Http404("There is no version.")
    new = _chosen(versions, request.GET.get("new")) or versions[0]
    before = versions[versions.index(new) + 1 :] or [each for each in versions if each != new][-1:]
    old = _chosen(versions, request.GET.get("old")) or (before or [new])[0]
    context = {
        "entry": entry,
        "season": entry.season,
        "versions": versions,
        "chosen": [("old", "From", old), ("new", "To", new)],
        "is_same": old == new,
    }
    if old != new:
        files = {version: unpacked(version) for version in (old, new)}
        context["unreadable"] = [version for version in files if not files[version]]
        context["diffs"] = diff(*files.values())
        if runs := _runs_on_one_tape(entry, old, new, now):
            context |= comparison([Side(entry, r, run_label(r, entry), now) for r in runs])
    return render(request, "entries/compare.html", context)


def _chosen(versions: list[Version], number: str | None) -> Version | None:
    found = next((version for version in versions if str(version.pk) == number), None)
    if number and not found:
        raise Http404("There is no such version.")
    return found


def _runs_on_one_tape(entry: Entry, old: Version, new: Version, now: datetime) -> list[Run]:
    """Figures from two tapes would not compare."""
    runs = runs_of(entry.season, now).filter(version__in=(old, new)).exclude(reached_ts=None)
    found = {(run.tape.stage, run.version_id): run for run in runs.order_by("pk")}
    for stage in (Stage.LIVE, Stage.FEEDBACK, Stage.SHAKEDOWN):
        if (stage, old.pk) in found and (stage, new.pk) in found:
            return [found[stage, old.pk], found[stage, new.pk]]
    return []

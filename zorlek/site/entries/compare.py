"""Any two of an entry's versions side by side: their figures, and a diff of their source."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from difflib import SequenceMatcher
from typing import NamedTuple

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
from zorlek.site.runs.compare import Side, comparison, run_label

CONTEXT = 3
# For all changed files together, since matching lines can take quadratic time.
MAX_LINES, MAX_BYTES = 6_000, 500_000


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


class Line(NamedTuple):
    kind: str  # "same", "removed" or "added"
    old: int | None
    new: int | None
    text: str


class FileDiff(NamedTuple):
    path: str
    change: str  # "added", "removed" or "changed"
    hunks: list[list[Line]]
    note: str = ""  # why it has no hunks


def diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[FileDiff]:
    """Python files come first, so that a data file does not use up the limits."""
    found, lines_left, bytes_left = [], MAX_LINES, MAX_BYTES
    for path in sorted(old.keys() | new.keys(), key=lambda path: (not path.endswith(".py"), path)):
        if old.get(path) == new.get(path):
            continue
        change = "added" if path not in old else "removed" if path not in new else "changed"
        both = old.get(path, b""), new.get(path, b"")
        size = sum(map(len, both))
        if any(b"\0" in data for data in both):
            found.append(FileDiff(path, change, [], "It is not text."))
            continue
        before, after = (data.splitlines() if size <= bytes_left else [] for data in both)
        if size > bytes_left or len(before) + len(after) > lines_left:
            found.append(FileDiff(path, change, [], "It is too long to show here."))
            continue
        lines_left -= len(before) + len(after)
        bytes_left -= size
        groups = SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT)
        hunks = [
            [line for edit in group for line in _lines(before, after, *edit)] for group in groups
        ]
        note = "" if hunks else "Only its line ends differ." if before else "It is empty."
        found.append(FileDiff(path, change, hunks, note))
    return found


def _lines(
    before: list[bytes], after: list[bytes], tag: str, i1: int, i2: int, j1: int, j2: int
) -> Iterator[Line]:
    same = tag == "equal"
    for i in range(i1, i2):
        text = before[i].decode(errors="replace")
        yield Line("same" if same else "removed", i + 1, j1 + i - i1 + 1 if same else None, text)
    for j in () if same else range(j1, j2):
        yield Line("added", None, j + 1, after[j].decode(errors="replace"))

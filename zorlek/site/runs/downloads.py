"""A run's fills.csv and bundle.zip. Large ones are built once, by a job, and served as files."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain, islice

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.cache import get_conditional_response
from django.utils.http import quote_etag
from django.views.decorators.http import require_safe

from arena.access import run_for
from arena.bundle.manifest import FORMAT
from arena.models import Run
from arena.runs.journals import lines_between
from ratings.appeals import bundles
from zorlek.lib import store
from zorlek.lib.web import attachment
from zorlek.reports.fills import COLUMNS, fills_in
from zorlek.research.backtests.fills import fills_csv
from zorlek.site.models import Download

SMALL_BYTES = 2**20  # of journal: up to this much is read afresh for a request
BUDGET_S = 600

# A request builds what the job has not reached yet, but only one at a time in each process.
_building = threading.Lock()


def build_downloads(now: datetime | None = None) -> None:
    now, deadline = now or timezone.now(), time.monotonic() + BUDGET_S
    large = Run.objects.filter(journal_size__gt=SMALL_BYTES, counts=True).defer("log")
    for pk in list(large.order_by("-pk").values_list("pk", flat=True)):
        if time.monotonic() > deadline:
            return
        run = large.get(pk=pk)
        _build_fills(run)
        if bundles.is_public(run, now):
            _build_bundle(run, now)


@require_safe
def run_fills(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = run_for(request.user, pk)

    def respond() -> HttpResponseBase:
        parts = _fills_parts(run)
        if run.journal_size - _end_of(parts) > SMALL_BYTES:
            if not _build_unless_busy(lambda: _build_fills(run)):
                return _busy()
            parts = _fills_parts(run)
        stored = (piece for part in parts for piece in _read(part.name))
        return StreamingHttpResponse(
            chain(fills_csv([], COLUMNS), stored, _rows(run, _end_of(parts)))
        )

    headers = attachment(f"run-{pk}-fills.csv", "text/csv; charset=utf-8")
    return _with_etag(request, f"fills-{run.journal_hash}", headers, respond)


@require_safe
def run_bundle(request: HttpRequest, pk: int) -> HttpResponseBase:
    run, now = run_for(request.user, pk), timezone.now()
    if not bundles.is_public(run, now):
        raise Http404("A bundle is published once its run has ended and its season has closed.")

    def respond() -> HttpResponseBase:
        if run.journal_size <= SMALL_BYTES:
            return StreamingHttpResponse(bundles.of_run(run, now))
        if not _stored_bundle(run):
            _build_unless_busy(lambda: _build_bundle(run, now))
        stored = _stored_bundle(run)
        return FileResponse(default_storage.open(stored.name)) if stored else _busy()

    headers = attachment(f"{run.entry.season.slug}-{run.entry.bot.slug}.zip", "application/zip")
    return _with_etag(request, _bundle_etag(run), headers | {"X-Robots-Tag": "noindex"}, respond)


def _with_etag(
    request: HttpRequest, tag: str, headers: dict[str, str], respond: Callable[[], HttpResponseBase]
) -> HttpResponseBase:
    response = get_conditional_response(request, quote_etag(tag)) or respond()
    if response.status_code in (200, 304):
        response["ETag"] = quote_etag(tag)
    if response.status_code == 200:
        for name, value in headers.items():
            response[name] = value
    return response


def _build_unless_busy(build: Callable[[], None]) -> bool:
    if not _building.acquire(blocking=False):
        return False
    try:
        build()
    finally:
        _building.release()
    return True


def _busy() -> HttpResponse:
    sentence = "This file is still being built. Please try again in a minute.\n"
    return HttpResponse(sentence, "text/plain", status=503, headers={"Retry-After": "60"})


def _fills_parts(run: Run) -> list[Download]:
    """The stored parts from the journal's start, as far as they join up and still exist."""
    parts: list[Download] = []
    stored = Download.objects.filter(run=run, kind=Download.Kind.FILLS, end__lte=run.journal_size)
    for part in stored.order_by("start"):
        if part.start == _end_of(parts) and default_storage.exists(part.name):
            parts.append(part)
    return parts


def _end_of(parts: list[Download]) -> int:
    return parts[-1].end if parts else 0


def _rows(run: Run, start: int) -> Iterator[bytes]:
    fills = fills_in(lines_between(run.pk, start, run.journal_size))
    without_header = islice(fills_csv(fills, COLUMNS), 1, None)
    return (row.encode() for row in without_header)


def _read(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def _build_fills(run: Run) -> None:
    start = _end_of(_fills_parts(run))
    if run.journal_size - start > SMALL_BYTES:
        name = store.put_pieces(f"downloads/{run.pk}", _rows(run, start), ".csv")
        made = {"end": run.journal_size, "name": name}
        Download.objects.update_or_create(made, run=run, kind=Download.Kind.FILLS, start=start)


def _bundle_etag(run: Run) -> str:
    """Changes with anything that a bundle's manifest names."""
    named = (FORMAT, run.journal_hash, run.entry.season.slug, run.entry.bot.slug, settings.SITE_URL)
    return hashlib.sha256(repr(named).encode()).hexdigest()


def _stored_bundle(run: Run) -> Download | None:
    found = Download.objects.filter(run=run, kind=Download.Kind.BUNDLE, etag=_bundle_etag(run))
    return next((bundle for bundle in found if default_storage.exists(bundle.name)), None)


def _build_bundle(run: Run, now: datetime) -> None:
    if _stored_bundle(run):
        return
    outdated = Download.objects.filter(run=run, kind=Download.Kind.BUNDLE).first()
    name = store.put_pieces(f"downloads/{run.pk}", bundles.of_run(run, now), ".zip")
    made = {"end": run.journal_size, "etag": _bundle_etag(run), "name": name}
    Download.objects.update_or_create(made, run=run, kind=Download.Kind.BUNDLE, start=0)
    if outdated and outdated.name != name:
        default_storage.delete(outdated.name)

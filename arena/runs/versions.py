"""Trying an upload, and making it its entry's active version."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.runs import queue, replacing, telling
from arena.runs.holding import kept
from arena.runs.scheduling import schedule_season
from arena.trial import Verdict, try_package
from seasons.models import Feed
from submissions.models import Entry, Version
from zorlek import store
from zorlek.leases import Lease, LeaseLost, claim

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=1)


def try_next(now: datetime | None = None) -> Version | None:
    """Try the upload that has waited longest, if there is one."""
    for version in queue.versions(timezone.now()):
        if try_version(version, now):
            return version
    return None


def try_version(version: Version, now: datetime | None = None) -> bool:
    """False if it is tried already or another worker has it. Our own faults never reject it."""
    started = timezone.now()
    waiting = queue.versions(started)
    lease = claim(waiting, version.pk, started, settings.RUN_LEASE, status=Version.Status.TRYING)
    if lease is None:
        return False
    version.refresh_from_db()
    try:
        with kept(lease):
            verdict = try_package(store.get(version.package), version.entry.season.rules)
        _record(version, lease, verdict, now or timezone.now())
    except LeaseLost as lost:
        logger.warning("A later attempt has taken over %s.", lost)
    except Exception as error:
        logger.exception("Version %s could not be tried.", version)
        lease.write(status=Version.Status.QUEUED, lease_until=timezone.now() + RETRY_AFTER)
        telling.trial_failed(version, error, now or timezone.now())
    version.refresh_from_db()
    return True


@transaction.atomic
def _record(version: Version, lease: Lease, verdict: Verdict, now: datetime) -> None:
    entry = Entry.objects.select_for_update(no_key=True).get(pk=version.entry_id)
    accepted = verdict.status == "ok"
    # Runs of a version that is uploaded again must still replay on the runtime that they had.
    has_runs = version.runs.exists()
    lease.release(
        condition=Q(status=Version.Status.TRYING),
        status=Version.Status.ACCEPTED if accepted else Version.Status.REJECTED,
        reason=verdict.reason or "",
        problems=list(verdict.problems),
        warnings=list(verdict.warnings),
        lock=version.lock if has_runs else verdict.lock or "",
        log=verdict.log.replace("\0", "\ufffd"),  # PostgreSQL's text cannot hold a NUL
        tried_at=now,
    )
    version.refresh_from_db()
    if accepted and _supersedes(version, entry):
        replacing.activate(entry, version, now)
    telling.version_tried(version, entry, now)
    if entry.season.feed == Feed.PRACTICE:
        schedule_season(entry.season, now)


def _supersedes(version: Version, entry: Entry) -> bool:
    """Trials can finish out of order, and code cannot change during a run that counts."""
    if entry.season.feed != Feed.PRACTICE and entry.runs.filter(counts=True).exists():
        return False
    accepted = entry.versions.filter(status=Version.Status.ACCEPTED)
    return accepted.order_by("received_at", "pk").last() == version

"""Decides which version is active: after a trial, a team's choice, or a run that failed."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from arena.models import Run
from arena.runs import checkpoints, durations, holding, notifications, queue
from arena.runs.schedule import schedule_rehearsals
from arena.runs.tracebacks import last_exception
from arena.trial import Verdict, try_package
from seasons.models import Stage
from submissions import conduct, uploads
from submissions.entries import is_member
from submissions.models import Entry, Version
from zorlek.lib import store
from zorlek.lib.errors import Refused
from zorlek.lib.leases import Heartbeat, Lease, LeaseLost, claim

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=1)

# The fields that are kept when a run is reset.
IDENTITY = {"id", "entry", "version", "tape", "desk", "seed", "attempt", "created_at"}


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
        with Heartbeat(lease).in_background():
            data, season = store.get(version.package), version.entry.season
            kept, size = _class_to_keep(version), durations.tape_size(season)
            verdict = try_package(data, season.rules, kept, rolling=season.rolls, size=size)
        _record(version, lease, verdict, now or timezone.now())
    except LeaseLost as lost:
        logger.warning("A later attempt has taken over %s.", lost)
    except Exception as error:
        logger.exception("Version %s could not be tried.", version)
        lease.write(status=Version.Status.QUEUED, lease_until=timezone.now() + RETRY_AFTER)
        notifications.trial_failed(version, error, now or timezone.now())
    version.refresh_from_db()
    return True


def _class_to_keep(version: Version) -> str | None:
    """The same bytes sent again are the same version, so one that passed keeps its class."""
    passed = version.tried_at is not None and not version.reason
    return version.entry_class if passed or version.runs.exists() else None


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
        entry_class=verdict.entry or version.entry_class,
        unreliable=verdict.unreliable,
        mostly_invalid=verdict.mostly_invalid,
        projected_seconds=verdict.projected_seconds,
        placed_orders=verdict.placed_orders if accepted else None,
    )
    version.refresh_from_db()
    version.held = accepted and not entry.is_frozen() and holding.should_hold(version, entry)
    version.held_until = now + holding.GRACE if version.held else None
    version.save(update_fields=["held", "held_until"])
    if accepted and _supersedes(version, entry):
        activate(entry, version, now)
    notifications.version_tried(version, entry, now)
    schedule_rehearsals(entry.season, now)


@transaction.atomic
def confirm(version: Version, user: User, now: datetime) -> None:
    """Make an accepted version active with no new trial, though it may have been held back."""
    entry = Entry.objects.select_for_update(no_key=True).get(pk=version.entry_id)
    entry.season.lock_row()  # so that its counted run is not being created meanwhile
    if entry.active_version_id == version.pk and is_member(entry, user):
        return
    in_grace = holding.in_grace(now).filter(pk=version.pk).exists()
    uploads.check_may_upload(entry, user, version.received_at if in_grace else now)
    uploads.check_not_frozen(entry)
    if not entry.versions.filter(pk=version.pk, status=Version.Status.ACCEPTED).update(held=False):
        raise Refused(f"Version {version} is not accepted, so it cannot be made active.")
    Entry.objects.filter(pk=entry.pk).exclude(chosen_version=None).update(chosen_version=version)
    activate(entry, version, now)
    schedule_rehearsals(entry.season, now)


@transaction.atomic
def choose(version: Version, user: User, now: datetime) -> None:
    """Pin the version as the one that counts, so that later uploads do not replace it."""
    uploads.check_may_upload(version.entry, user, now)
    confirm(version, user, now)
    Entry.objects.filter(pk=version.entry_id).update(chosen_version=version)


@transaction.atomic
def follow_latest(entry: Entry, user: User, now: datetime) -> None:
    uploads.check_may_upload(entry, user, now)
    if latest := entry.versions.filter(status=Version.Status.ACCEPTED, held=False).first():
        confirm(latest, user, now)
    Entry.objects.filter(pk=entry.pk).update(chosen_version=None)


def fall_back(run: Run, sentence: str, log: str, now: datetime) -> bool:
    """After a runtime failure in a practice or feedback run, go back to the last good version.

    False if there is nothing to go back to. Call it in a transaction that has locked the entry.
    """
    entry = Entry.objects.get(pk=run.entry_id)
    is_rehearsal = entry.season.is_practice or run.tape.stage == Stage.FEEDBACK
    if not is_rehearsal or entry.is_frozen() or entry.active_version_id != run.version_id:
        return False
    ran_well = holding.traded_well(entry).filter(
        tape=run.tape_id, version__status=Version.Status.ACCEPTED, version__held=False
    )
    good = (
        ran_well.exclude(pk=run.pk).select_related("version").order_by("advanced_at", "pk").last()
    )
    if good is None:
        return False
    Entry.objects.filter(pk=entry.pk).update(chosen_version=None)
    activate(entry, good.version, now)
    notifications.fell_back(run, good.version, f"{sentence} {last_exception(log)}".strip(), now)
    return True


def _supersedes(version: Version, entry: Entry) -> bool:
    """Whether `version` should become active: it is the newest, and no counted run forbids it."""
    if entry.withdrawn_at or entry.chosen_version_id or entry.is_frozen():
        return False
    accepted = entry.versions.filter(status=Version.Status.ACCEPTED, held=False)
    return accepted.order_by("received_at", "pk").last() == version


def activate(entry: Entry, version: Version, now: datetime) -> None:
    """Call it in a transaction that has locked `entry`."""
    if entry.active_version_id == version.pk:
        return
    entry.active_version = version
    entry.save(update_fields=["active_version"])
    # Every version keeps its feedback run.
    others = entry.runs.filter(tape__stage__in=(Stage.SHAKEDOWN, Stage.LIVE))
    others = others.exclude(version=version)
    others.filter(status__in=Run.UNFINISHED).update(status=Run.Status.REPLACED)
    earlier = entry.runs.filter(version=version, counts=False, tape__stage__in=Stage.values)
    if entry.season.is_practice:
        _lift_disqualification(entry, version, now)
    else:
        earlier = earlier.filter(status=Run.Status.REPLACED)  # a failed shakedown stays failed
    for run in earlier:
        _reset(run, now)


def _lift_disqualification(entry: Entry, version: Version, now: datetime) -> None:
    """In a practice season, a new version lifts an automatic disqualification of the old one."""
    automatic = entry.disqualifications.in_force().filter(decided_by=None).first()
    if automatic is None:
        return
    if entry.runs.filter(stopped_by=automatic).update(stopped_by=None, counts=False):
        entry.valuations.all().delete()
    conduct.reinstate(
        entry, f"Version {version} replaces the one that broke the rule.", now, by=None
    )


def _reset(run: Run, now: datetime) -> None:
    """Reset the run of an earlier version that its builder has made active again."""
    progress = [field for field in Run._meta.concrete_fields if field.name not in IDENTITY]
    fields = {field.name: field.get_default() for field in progress}
    Run.objects.filter(pk=run.pk).update(attempt=F("attempt") + 1, created_at=now, **fields)
    checkpoints.discard(run)
    run.segments.all().delete()
    run.trades.all().delete()
    run.shakedown_replays.all().delete()

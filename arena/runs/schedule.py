"""Creating the runs that the calendar calls for. Hosts and workers find them in the database."""

import hashlib
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs import shakedown
from arena.runs.progress import REINSTATED, readiness, without_run
from seasons.formats import ON_CHAIN
from seasons.models import Season, Stage
from submissions.models import Entry, Version

SEASON_DESK = 1
# An upload is stamped as it arrives, so one that was in time can be stored after the deadline.
UPLOADS_IN_FLIGHT = timedelta(seconds=30)


def schedule_runs(now: datetime | None = None, site_up_at: datetime | None = None) -> None:
    """`site_up_at` is when the site was last seen to take uploads, if it ever was."""
    now = now or timezone.now()
    Run.objects.filter(REINSTATED, version=F("entry__active_version")).update(
        status=Run.Status.QUEUED
    )
    shakedown.schedule_replays()
    for season in Season.objects.exclude(format__in=ON_CHAIN).filter(cancelled_at=None):
        schedule_season(season, now, site_up_at)


@transaction.atomic
def schedule_season(season: Season, now: datetime, site_up_at: datetime | None = None) -> None:
    schedule_rehearsals(season, now)
    if season.cancelled_at or season.is_practice:
        return
    # A team's time to confirm a held upload also stands still while the site is down.
    up_until = min(now, site_up_at or now)
    shakedown_tape = season.tapes.filter(stage=Stage.SHAKEDOWN).first()
    if shakedown_tape and _has_passed(season.window_closes, now, site_up_at):
        _start_shakedown(season, shakedown_tape, now, up_until)
    if (tape := _live_tape(season)) and may_start_counted_runs(season, now, site_up_at):
        _go_live(season, tape, now, up_until)


@transaction.atomic
def schedule_rehearsals(season: Season, now: datetime) -> None:
    """Practice and feedback runs, which wait for no deadline."""
    # One scheduler at a time, so that an arena's runs appear together.
    season.lock_row()
    season.refresh_from_db()
    if season.cancelled_at:
        return
    if feedback_tape := season.tapes.filter(stage=Stage.FEEDBACK).first():
        _give_feedback(season, feedback_tape, now)
    if season.is_practice and (tape := _live_tape(season)):
        for entry in without_run(season, Stage.LIVE, now).exclude(active_version=None):
            _create(entry, tape, now, seed=season.seed)


def may_start_counted_runs(season: Season, now: datetime, site_up_at: datetime | None) -> bool:
    """The one place that decides this, since an entry cannot change once its counted run exists.

    On a recorded tape they wait for every extension, so that a late team cannot see any scores.
    """
    deadline = season.last_upload
    if season.has_live_feed:
        if now < season.live_starts:
            return False
        deadline = deadline if deadline <= now else season.window_closes
    return _has_passed(deadline, now, site_up_at)


def _has_passed(deadline: datetime, now: datetime, site_up_at: datetime | None) -> bool:
    """False if the site was down at the deadline, because the deadline will then be extended."""
    return now >= deadline and (site_up_at is None or site_up_at >= deadline + UPLOADS_IN_FLIGHT)


def _live_tape(season: Season) -> Tape | None:
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    return None if tape and season.is_given_a_tape and tape.sealed_ts < tape.last_ts else tape


def _give_feedback(season: Season, tape: Tape, now: datetime) -> None:
    accepted = Version.objects.filter(
        entry__in=season.entries.current(), status=Version.Status.ACCEPTED
    )
    seed = public_seed(season, Stage.FEEDBACK)
    for version in accepted.exclude(runs__tape=tape).only("entry").order_by("received_at", "pk"):
        Run.objects.create(
            entry_id=version.entry_id, version=version, tape=tape, seed=seed, created_at=now
        )


def public_seed(season: Season, stage: Stage) -> int:
    """Not the season's seed, which stays secret until the close."""
    return int.from_bytes(hashlib.sha256(f"{stage}:{season.slug}".encode()).digest()[:7])


def _start_shakedown(season: Season, tape: Tape, now: datetime, up_until: datetime) -> None:
    entries = without_run(season, Stage.SHAKEDOWN, up_until).exclude(runs__counts=True)
    has_desk = season.traits.has_desk
    first_tries = entries.filter(failed_shakedown_at=None)
    if has_desk and first_tries.filter(pending=True).exists():  # type: ignore[misc]
        return
    seed = public_seed(season, Stage.SHAKEDOWN)
    for entry in entries.filter(pending=False).exclude(active_version=None):  # type: ignore[misc]
        desk = SEASON_DESK if has_desk else None
        if has_desk and entry.failed_shakedown_at:
            # The others are far ahead, so a replacement sits at a desk of its own.
            desk = (tape.runs.aggregate(last=Max("desk"))["last"] or SEASON_DESK) + 1
        _create(entry, tape, now, seed=seed, desk=desk)


def _go_live(season: Season, tape: Tape, now: datetime, up_until: datetime) -> None:
    ready, undecided = readiness(season, up_until)
    has_desk = season.traits.has_desk
    if has_desk and undecided:
        return
    for entry in ready:
        _create(
            entry, tape, now, seed=season.seed, counts=True, desk=SEASON_DESK if has_desk else None
        )


def _create(entry: Entry, tape: Tape, now: datetime, **fields: object) -> None:
    version = entry.active_version
    assert version is not None
    Run.objects.create(entry=entry, version=version, tape=tape, created_at=now, **fields)

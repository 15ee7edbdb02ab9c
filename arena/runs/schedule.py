"""Creating the runs that the calendar calls for. Hosts and workers find them in the database."""

import hashlib
from datetime import datetime

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs import shakedown
from arena.runs.progress import REINSTATED, admission, without_run
from seasons.formats import ON_CHAIN
from seasons.models import Feed, Season, Stage
from submissions.models import Entry, Version

SEASON_DESK = 1


def schedule_runs(now: datetime | None = None) -> None:
    now = now or timezone.now()
    Run.objects.filter(REINSTATED, version=F("entry__active_version")).update(
        status=Run.Status.QUEUED
    )
    shakedown.schedule_replays()
    for season in Season.objects.exclude(format__in=ON_CHAIN).filter(cancelled_at=None):
        schedule_season(season, now)


@transaction.atomic
def schedule_season(season: Season, now: datetime) -> None:
    # One scheduler at a time, so that an arena's runs appear together.
    season.take_turn()
    season.refresh_from_db()
    if season.cancelled_at:
        return
    tapes = {tape.phase: tape for tape in season.tapes.all()}
    if Stage.SHAKEDOWN in tapes and now >= season.window_closes:
        _start_shakedown(season, tapes[Stage.SHAKEDOWN], now)
    if Stage.FEEDBACK in tapes:
        _give_feedback(season, tapes[Stage.FEEDBACK], now)
    tape = tapes.get(Stage.LIVE)
    if tape is None or (season.is_given_a_tape and tape.sealed_ts < tape.last_ts):
        return
    if season.feed == Feed.PRACTICE:
        for entry in without_run(season, Stage.LIVE, now).exclude(active_version=None):
            _create(entry, tape, now, seed=season.seed)
    elif now >= (season.live_starts if season.has_live_feed else _last_deadline(season)):
        _go_live(season, tape, now)


def _last_deadline(season: Season) -> datetime:
    """Runs wait for every extension, so that their scores tell a late team nothing."""
    extended = season.entries.current().aggregate(until=Max("extended_until"))["until"]
    return max(season.window_closes, extended or season.window_closes)


def _give_feedback(season: Season, tape: Tape, now: datetime) -> None:
    accepted = Version.objects.filter(
        entry__in=season.entries.current(), status=Version.Status.ACCEPTED
    )
    seed = _public_seed(season, Stage.FEEDBACK)
    for version in accepted.exclude(runs__tape=tape).only("entry").order_by("received_at", "pk"):
        Run.objects.create(
            entry_id=version.entry_id, version=version, tape=tape, seed=seed, created_at=now
        )


def _public_seed(season: Season, stage: Stage) -> int:
    """Not the season's seed, which stays secret until the close."""
    return int.from_bytes(hashlib.sha256(f"{stage}:{season.slug}".encode()).digest()[:7])


def _start_shakedown(season: Season, tape: Tape, now: datetime) -> None:
    entries = without_run(season, Stage.SHAKEDOWN, now).exclude(runs__counts=True)
    has_desk = season.traits.has_desk
    first_tries = entries.filter(failed_shakedown_at=None)
    if has_desk and first_tries.filter(pending=True).exists():  # type: ignore[misc]
        return
    seed = _public_seed(season, Stage.SHAKEDOWN)
    for entry in entries.filter(pending=False).exclude(active_version=None):  # type: ignore[misc]
        desk = SEASON_DESK if has_desk else None
        if has_desk and entry.failed_shakedown_at:
            # The others are far ahead, so a replacement sits at a desk of its own.
            desk = (tape.runs.aggregate(last=Max("desk"))["last"] or SEASON_DESK) + 1
        _create(entry, tape, now, seed=seed, desk=desk)


def _go_live(season: Season, tape: Tape, now: datetime) -> None:
    ready, undecided = admission(season, now)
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

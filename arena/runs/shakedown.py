"""Replays a shakedown run at its end, and halfway, while its builder can still fix the bot."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from arena.engine.calls.player import KILLS
from arena.models import Run, ShakedownReplay
from arena.runs import notifications, queue, verdicts
from arena.runs.replays import Replayed, replay
from seasons.models import Stage
from submissions.models import Reason
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import Heartbeat, Lease, LeaseLost, claim

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=2)


def schedule_replays() -> None:
    runs = Run.objects.filter(tape__stage=Stage.SHAKEDOWN, version=F("entry__active_version"))
    replays = ShakedownReplay.objects.filter(run=OuterRef("pk"))
    halfway = (F("tape__first_ts") + F("tape__last_ts")) / 2
    midway = runs.filter(~Exists(replays), status=Run.Status.RUNNING, reached_ts__gte=halfway)
    whole = replays.filter(last_ts=OuterRef("reached_ts"))
    ended = runs.filter(~Exists(whole), status=Run.Status.FINISHED)
    due = (midway | ended).values_list("pk", "reached_ts")
    ShakedownReplay.objects.bulk_create(
        [ShakedownReplay(run_id=pk, last_ts=ts) for pk, ts in due if ts is not None],
        ignore_conflicts=True,
    )


def replay_next(now: datetime | None = None) -> bool:
    """False if no replay is waiting."""
    started = timezone.now()
    waiting = queue.shakedown_replays(started)
    for check in waiting.all():
        if lease := claim(waiting, check.pk, started, settings.RUN_LEASE):
            _perform(check, lease, now)
            return True
    return False


def _perform(check: ShakedownReplay, lease: Lease, now: datetime | None) -> None:
    try:
        with Heartbeat(lease).in_background():
            # An arena waits for every replay, so a slow bot is judged on the part replayed in time.
            limit = settings.SHAKEDOWN_REPLAY_S
            replayed = replay(check.run, follow=False, limit=lambda run: limit)
        if replayed.mismatch:
            raise PlatformError(str(replayed.mismatch))  # a wrong journal is not the bot's fault
        _record(lease, replayed, now or timezone.now())
    except LeaseLost as lost:
        logger.warning("A later attempt has taken over %s.", lost)
    except Exception as error:
        logger.exception("%s failed, and will be tried again.", check)
        lease.write(lease_until=timezone.now() + RETRY_AFTER)
        notifications.replay_failed(check.run, error, now or timezone.now())


@transaction.atomic
def _record(lease: Lease, replayed: Replayed, now: datetime) -> None:
    run = replayed.run
    divergence = None if run.is_from_another_release else replayed.divergence
    if divergence is None or divergence.kind in KILLS:
        lease.release(finished_at=now)
        if divergence:
            # A bot that dies only in the replay has not been shown to give different orders.
            verdicts.flag_divergence(run, divergence, now)
        return
    reason = Reason.NON_DETERMINISM if divergence.kind == "orders" else divergence.kind
    lease.release(finished_at=now, reason=reason, problem=divergence.sentence)
    verdicts.fail_shakedown(run, divergence.sentence, now)
    # A run that is still going is stopped by its host, which reads this verdict.
    Run.objects.filter(pk=run.pk, status=Run.Status.FINISHED).update(
        status=Run.Status.DISQUALIFIED, reason=reason, problems=[divergence.sentence]
    )

"""The queue of tries. They have a cluster of their own, so an upload never waits for one."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from zorlek.lib.errors import Refused
from zorlek.lib.leases import Heartbeat, LeaseLost, claim, unleased
from zorlek.site.entries.editor import drafts
from zorlek.site.entries.editor.backtest import backtest
from zorlek.site.jobs import dispatch
from zorlek.site.models import Draft, Try

logger = logging.getLogger(__name__)

WINDOW = timedelta(hours=1)
MAX_ATTEMPTS = 2  # so that a try that kills its worker is not restarted for ever
FAILED = {"failure": "We could not run it, which is our fault. Please try again."}


def enqueue(draft: Draft, now: datetime) -> None:
    recent = Try.objects.filter(user=draft.user, created_at__gt=now - WINDOW).order_by(
        "-created_at"
    )
    times = list(recent.values_list("created_at", flat=True)[: settings.TRIES_PER_HOUR])
    if len(times) >= settings.TRIES_PER_HOUR:
        again = min(times, default=now) + WINDOW + timedelta(minutes=1)
        raise Refused(
            f"You may try {settings.TRIES_PER_HOUR} times an hour, and next at {again:%H:%M} UTC. "
            "You can still submit."
        )
    package = drafts.pack(draft)
    try:
        with transaction.atomic():
            Try.objects.create(
                user=draft.user,
                season=draft.season,
                revision=draft.revision,
                package=package,
                created_at=now,
            )
    except IntegrityError:
        raise Refused("Your last try has not finished yet.") from None
    transaction.on_commit(lambda: dispatch.enqueue(run_next, "editor"), robust=True)


def start_waiting(now: datetime | None = None) -> None:
    """A scheduled job: queue a task for each waiting try, in case its first task was lost."""
    dispatch.ensure_queued(run_next, "editor", waiting(now or timezone.now()).count())


def waiting(now: datetime) -> QuerySet[Try]:
    return Try.objects.filter(unleased(now), finished_at=None).order_by("pk")


def position(queued: Try, now: datetime) -> int | None:
    """1 for the next to be taken. None once it has started."""
    ahead = list(waiting(now).filter(pk__lte=queued.pk).values_list("pk", flat=True))
    return len(ahead) if queued.pk in ahead else None


def run_next() -> bool:
    """Run the try that has waited longest. False if there is none."""
    now = timezone.now()
    for pk in waiting(now).values_list("pk", flat=True):
        if lease := claim(waiting(now), pk, now, settings.RUN_LEASE):
            with Heartbeat(lease).in_background():
                result = _result(pk) if lease.attempt <= MAX_ATTEMPTS else FAILED
            try:
                lease.release(result=result, package=b"", finished_at=timezone.now())
            except LeaseLost as lost:
                logger.warning("A later attempt has taken over %s.", lost)
            return True
    return False


def _result(pk: int) -> dict:
    try:
        queued = Try.objects.select_related("season").get(pk=pk)
        return backtest(bytes(queued.package), queued.season, timezone.now())
    except Exception:
        logger.exception("Try %s could not be run.", pk)
        return FAILED

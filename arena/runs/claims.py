"""Taking and giving up the runs that move together: one alone, or all at a desk."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from arena.models import Run
from zorlek.lib.leases import Lease, claim

FIRST_RETRY = timedelta(seconds=5)
LATER_RETRIES = timedelta(minutes=2)


class Claim(NamedTuple):
    run: Run
    lease: Lease
    next_segment: int


def moving_with(run: Run) -> QuerySet[Run]:
    """Stopped runs keep their place at a desk, because a maintainer may reinstate them."""
    if run.desk is None:
        return Run.objects.filter(pk=run.pk)
    at_desk = Run.objects.filter(tape=run.tape_id, desk=run.desk)
    return at_desk.exclude(status=Run.Status.REPLACED).order_by("pk")


@transaction.atomic
def claim_with(run: Run) -> list[Claim]:
    """All of them or, if any is held or paused or none has work left, nothing."""
    rows = moving_with(run)
    # Waiting for a lock would keep a host from renewing the leases that it has.
    locked = rows.select_for_update(no_key=True, skip_locked=True)
    statuses = dict(locked.values_list("pk", "status"))
    found = set(statuses.values())
    if len(statuses) < rows.count() or Run.Status.PAUSED in found or not found & set(Run.ACTIVE):
        return []
    now, claims = timezone.now(), []
    for pk, status in statuses.items():
        status = Run.Status.RUNNING if status in Run.ACTIVE else status
        lease = claim(Run.objects.all(), pk, now, settings.RUN_LEASE, status=status)
        if lease is None:
            transaction.set_rollback(True)
            return []
        held = Run.objects.select_related("entry__bot", "entry__season", "version", "tape").get(
            pk=pk
        )
        last = held.segments.aggregate(last=Max("number"))["last"]
        claims.append(Claim(held, lease, 0 if last is None else last + 1))
    return claims


@transaction.atomic
def give_up(claims: list[Claim], failure: str = "") -> None:
    """Free whichever leases are still held. After a failure, nobody takes them for a while."""
    until = None
    if failure:
        again = any(claim.run.failure for claim in claims)
        until = timezone.now() + (LATER_RETRIES if again else FIRST_RETRY)
    for run, lease, _ in claims:
        still_held = Run.objects.filter(pk=run.pk, attempt=lease.attempt)
        still_held.update(lease_until=until, lease_owner="", failure=failure)


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.500}"

"""Claiming and releasing the leases of a run group: one run alone, or all the runs at a desk."""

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


def group_of(run: Run) -> QuerySet[Run]:
    """The runs in `run`'s group. Stopped runs are included, because they may be reinstated."""
    if run.desk is None:
        return Run.objects.filter(pk=run.pk)
    at_desk = Run.objects.filter(tape=run.tape_id, desk=run.desk)
    return at_desk.exclude(status=Run.Status.REPLACED).order_by("pk")


@transaction.atomic
def claim_group(run: Run) -> list[Claim]:
    """Claim all of `run`'s group, or nothing if any is leased or paused or none has work left."""
    rows = group_of(run)
    # Waiting for a lock would keep a host from renewing the leases that it has.
    locked = rows.select_for_update(no_key=True, skip_locked=True)
    statuses = dict(locked.values_list("pk", "status"))
    found = set(statuses.values())
    if len(statuses) < rows.count() or Run.Status.PAUSED in found or not found & set(Run.ACTIVE):
        return []
    now, claims = timezone.now(), []
    runs = Run.objects.select_related("entry__bot", "entry__season", "version", "tape")
    for pk, status in statuses.items():
        status = Run.Status.RUNNING if status in Run.ACTIVE else status
        lease = claim(Run.objects.all(), pk, now, settings.RUN_LEASE, status=status)
        if lease is None:
            transaction.set_rollback(True)
            return []
        held = runs.get(pk=pk)
        last = held.segments.aggregate(last=Max("number"))["last"]
        claims.append(Claim(held, lease, 0 if last is None else last + 1))
    return claims


@transaction.atomic
def release_group(claims: list[Claim], failure: str = "") -> None:
    """Release the leases that are still ours. After a failure, delay the next claim."""
    until = None
    if failure:
        again = any(claim.run.failure for claim in claims)
        until = timezone.now() + (LATER_RETRIES if again else FIRST_RETRY)
    for run, lease, _ in claims:
        still_held = Run.objects.filter(pk=run.pk, attempt=lease.attempt)
        still_held.update(lease_until=until, lease_owner="", failure=failure)


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.500}"

"""Pause, resume and retry runs. Each acts on whole desks, and returns how many runs changed."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from arena.models import Run


def pause(runs: QuerySet[Run]) -> int:
    """A paused run loses nothing: it resumes from the second of the tape where it stopped."""
    return _with_desks(runs).filter(status__in=Run.ACTIVE).update(status=Run.Status.PAUSED)


def resume(runs: QuerySet[Run]) -> int:
    return _requeue(_with_desks(runs).filter(status=Run.Status.PAUSED))


def retry(runs: QuerySet[Run]) -> int:
    """Cancel the runs' leases and queue them, so that they are recovered at once."""
    return _requeue(_with_desks(runs).filter(status__in=Run.ACTIVE))


def _requeue(runs: QuerySet[Run]) -> int:
    return runs.update(
        status=Run.Status.QUEUED, attempt=F("attempt") + 1, lease_until=None, lease_owner=""
    )


def _with_desks(runs: QuerySet[Run]) -> QuerySet[Run]:
    chosen = Run.objects.filter(pk__in=list(runs.values_list("pk", flat=True)))
    neighbours = chosen.filter(tape=OuterRef("tape"), desk=OuterRef("desk"))
    return Run.objects.filter(Q(pk__in=chosen) | Exists(neighbours))

"""A maintainer's hand on runs. Each acts on whole desks, and returns how many runs it changed."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from arena.models import Run


def pause(runs: QuerySet[Run]) -> int:
    """The tape waits for a paused run, so it loses nothing."""
    return _with_desks(runs).filter(status__in=Run.ACTIVE).update(status=Run.Status.PAUSED)


def resume(runs: QuerySet[Run]) -> int:
    return _requeue(_with_desks(runs).filter(status=Run.Status.PAUSED))


def retry(runs: QuerySet[Run]) -> int:
    """Take runs from whoever holds them, and have them recovered now."""
    return _requeue(_with_desks(runs).filter(status__in=Run.ACTIVE))


def _requeue(runs: QuerySet[Run]) -> int:
    return runs.update(
        status=Run.Status.QUEUED, attempt=F("attempt") + 1, lease_until=None, lease_owner=""
    )


def _with_desks(runs: QuerySet[Run]) -> QuerySet[Run]:
    chosen = Run.objects.filter(pk__in=list(runs.values_list("pk", flat=True)))
    neighbours = chosen.filter(tape=OuterRef("tape"), desk=OuterRef("desk"))
    return Run.objects.filter(Q(pk__in=chosen) | Exists(neighbours))

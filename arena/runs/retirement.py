"""Voids runs and their results, so that their entries can run again."""

from datetime import datetime

from django.db.models import F, QuerySet

from arena.models import ChatLine, Run, Segment, ShakedownReplay, Trade, Valuation
from submissions import conduct
from submissions.models import Disqualification


def retire(runs: QuerySet[Run], because: str, now: datetime) -> None:
    """They are kept, but no longer count. Call it in a transaction that has locked the season."""
    runs = Run.objects.filter(pk__in=list(runs.values_list("pk", flat=True)))
    counted = list(runs.filter(counts=True).values_list("entry", flat=True))
    automatic = Disqualification.objects.in_force().filter(
        pk__in=runs.values("stopped_by"), decided_by=None, entry__withdrawn_at=None
    )
    to_reinstate = [record.entry for record in automatic]
    runs.update(
        status=Run.Status.REPLACED,
        counts=False,
        stopped_by=None,
        attempt=F("attempt") + 1,
        lease_until=None,
    )
    for entry in to_reinstate:
        conduct.reinstate(entry, because, now, by=None)
    Valuation.objects.filter(entry__in=counted).delete()
    ChatLine.objects.filter(entry__in=counted).delete()


def discard(runs: QuerySet[Run], because: str, now: datetime) -> None:
    """Delete runs that no standing refers to, so that their versions can run there again."""
    runs = Run.objects.filter(pk__in=list(runs.values_list("pk", flat=True)))
    retire(runs, because, now)
    for model in (Segment, ShakedownReplay, Trade):
        model.objects.filter(run__in=runs).delete()
    runs.delete()

"""Keeping inside the indexer's daily quota. Over budget, the ledger waits and then catches up."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction

from arena.algorand.clients.indexer import Indexer
from arena.algorand.clients.service import QuotaSpent
from arena.models import IndexerBudget
from submissions.notices import notify_maintainers

BURST = timedelta(hours=1)  # how far ahead of the daily rate use may run
STOP = timedelta(hours=1)  # after a 403, before one request tries again


@contextmanager
def indexer_for(network: str, now: datetime, **patience: int) -> Iterator[Indexer]:
    """A client whose use is charged to the budget, however its work ends."""
    if IndexerBudget.objects.filter(stopped_until__gt=now).exists():
        raise QuotaSpent("The indexer's daily quota is spent. It is tried again every hour.")
    headers = {"X-Indexer-API-Token": settings.ALGORAND_TOKEN} if settings.ALGORAND_TOKEN else {}
    with Indexer(settings.ALGORAND_INDEXERS[network], headers, **patience) as indexer:
        try:
            yield indexer
        except QuotaSpent:
            _stop(now)
            raise
        finally:
            _charge(_cost(indexer), now)


def affords_more(indexer: Indexer, now: datetime) -> bool:
    paid_until = IndexerBudget.objects.values_list("paid_until", flat=True).first() or now
    return max(paid_until, now) + _cost(indexer) <= now + BURST


def _cost(indexer: Indexer) -> timedelta:
    """The client's use of the daily quota, as the time that it takes to earn that much back."""
    requests = indexer.requests / settings.INDEXER_DAILY_REQUESTS
    return timedelta(days=max(requests, indexer.bytes / settings.INDEXER_DAILY_BYTES))


@transaction.atomic
def _charge(cost: timedelta, now: datetime) -> None:
    rows = IndexerBudget.objects.select_for_update()
    budget, _ = rows.get_or_create(pk=1, defaults={"paid_until": now})
    budget.paid_until = max(budget.paid_until, now) + cost
    budget.save(update_fields=["paid_until"])


def _stop(now: datetime) -> None:
    stop = {"stopped_until": now + STOP}
    IndexerBudget.objects.update_or_create(
        pk=1, defaults=stop, create_defaults={**stop, "paid_until": now}
    )
    body = (
        "Chain seasons wait, and catch up when it answers again. Nothing is lost. If this recurs,"
        " lower ZORLEK_INDEXER_DAILY_REQUESTS or use an indexer of your own."
    )
    notify_maintainers(f"indexer-quota:{now:%F}", "The indexer's daily quota is spent", body, now)

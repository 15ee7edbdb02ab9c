"""Keeping inside the indexer's daily quota. Over budget, the ledger waits and then catches up."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction

from arena.algorand.clients.indexer import Indexer
from arena.algorand.clients.service import AccessDenied, QuotaSpent
from arena.models import IndexerBudget
from submissions.notices import notify_maintainers

BURST = timedelta(hours=1)  # how far use may run ahead of the daily rate
TIGHT = timedelta(minutes=15)  # once use is this far ahead of it, ledgers read less often
PAUSE = timedelta(minutes=2)  # after one unexplained 403
STOP = timedelta(hours=1)  # after a second, or a spent quota, before one request tries again


@contextmanager
def indexer_for(network: str, now: datetime, **retry_options: int) -> Iterator[Indexer]:
    """A client whose requests count against the quota, even if the block raises."""
    if stop := IndexerBudget.objects.filter(stopped_until__gt=now).first():
        again = f"{stop.stopped_until:%H:%M} UTC"
        raise AccessDenied(f"The indexer answered 403, and is tried again at {again}.")
    headers = {"X-Indexer-API-Token": settings.ALGORAND_TOKEN} if settings.ALGORAND_TOKEN else {}
    with Indexer(settings.ALGORAND_INDEXERS[network], headers, **retry_options) as indexer:
        try:
            yield indexer
        except AccessDenied as refusal:
            _stop(refusal, now)
            raise
        finally:
            _charge(_cost(indexer), now)


def affords_more(indexer: Indexer, now: datetime) -> bool:
    paid_until = IndexerBudget.objects.values_list("paid_until", flat=True).first() or now
    return max(paid_until, now) + _cost(indexer) <= now + BURST


def is_tight(now: datetime) -> bool:
    return IndexerBudget.objects.filter(paid_until__gt=now + TIGHT).exists()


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


def _stop(refusal: AccessDenied, now: datetime) -> None:
    """A 403 that does not name the quota gets one short pause, in case it was a passing fault."""
    is_quota = isinstance(refusal, QuotaSpent)
    recurs = IndexerBudget.objects.filter(stopped_until__gt=now - STOP).exists()
    stop = {"stopped_until": now + (STOP if is_quota or recurs else PAUSE)}
    IndexerBudget.objects.update_or_create(
        pk=1, defaults=stop, create_defaults={**stop, "paid_until": now}
    )
    waiting = "Chain seasons wait, and catch up when it answers again. Nothing is lost."
    lower = "lower ZORLEK_INDEXER_DAILY_REQUESTS and _MB, or use an indexer of your own"
    if is_quota:
        subject, body = "The indexer's daily quota is spent", f"{waiting} If this recurs, {lower}."
        notify_maintainers(f"indexer-quota:{now:%F}", subject, body, now)
    elif recurs:
        body = (
            f"{refusal} {waiting} Check ZORLEK_ALGORAND_TOKEN, the indexer's address, and whether"
            f" it blocks this server. If it answers again at 00:00 UTC, it was the quota: {lower}."
        )
        notify_maintainers(f"indexer-403:{now:%F}", "The indexer refuses our requests", body, now)

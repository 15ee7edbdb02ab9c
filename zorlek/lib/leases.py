"""Leases on database rows, so that one worker at a time does a job that may be started twice."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import Error, connections, models, transaction
from django.db.models import F, Q
from django.utils import timezone

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """A later attempt holds the work, so this one's results must be dropped."""


class Leased(models.Model):
    lease_owner = models.CharField(max_length=100, blank=True, editable=False)
    lease_until = models.DateTimeField(null=True, editable=False)
    attempt = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        abstract = True


def unleased(now: datetime) -> Q:
    return Q(lease_until=None) | Q(lease_until__lte=now)


@dataclass(frozen=True)
class Lease:
    model: type[Leased]
    pk: int
    attempt: int
    term: timedelta

    def write(self, condition: Q | None = None, **fields: object) -> None:
        """Update the row if this attempt still holds it. Inside a transaction it also locks it."""
        held = self.model._default_manager.filter(pk=self.pk, attempt=self.attempt)
        if not held.filter(condition or Q()).exclude(lease_until=None).update(**fields):
            raise LeaseLost(f"{self.model.__name__} {self.pk}, attempt {self.attempt}")

    def renew(self, now: datetime, **fields: Any) -> None:
        self.write(lease_until=now + self.term, **fields)

    def release(self, **fields: Any) -> None:
        self.write(lease_until=None, lease_owner="", **fields)


def claim(
    rows: models.QuerySet, pk: int, now: datetime, term: timedelta, **fields: object
) -> Lease | None:
    """Take row `pk` if it is still among `rows` and nobody holds it."""
    free = rows.filter(unleased(now), pk=pk)
    attempt = free.values_list("attempt", flat=True).first()
    if attempt is None:
        return None
    owner = f"{socket.gethostname()[:80]}:{os.getpid()}"
    with transaction.atomic():
        # With a join in `rows`, Django puts the whole condition in a subquery, which PostgreSQL
        # does not check again after waiting for another worker's update. So lock the row first.
        rows.model._default_manager.select_for_update(no_key=True).filter(pk=pk).exists()
        won = free.filter(attempt=attempt).update(
            attempt=F("attempt") + 1, lease_owner=owner, lease_until=now + term, **fields
        )
    return Lease(rows.model, pk, attempt + 1, term) if won else None


class Heartbeat:
    """Renews leases together, at most once per `every`: by default a third of their term."""

    def __init__(self, *leases: Lease, every: timedelta | None = None) -> None:
        self.leases = leases
        self.every = every or min(lease.term for lease in leases) / 3
        self.renewed_at: datetime | None = None

    def beat(self, now: datetime, **fields: Any) -> None:
        """Call this often during long work. It renews when due, and may raise LeaseLost."""
        if self.renewed_at is None or abs(now - self.renewed_at) >= self.every:
            self.renew(now, **fields)

    def renew(self, now: datetime, **fields: Any) -> None:
        with transaction.atomic():
            for lease in self.leases:
                lease.renew(now, **fields)
        self.renewed_at = now

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Renew from a thread. The caller learns of a lost lease at its own next write."""
        done = threading.Event()

        def renew_until_done() -> None:
            while not done.wait(self.every.total_seconds()):
                try:
                    self.renew(timezone.now())
                except LeaseLost:
                    return
                except Error as error:
                    logger.warning("A lease could not be renewed: %s", error)
                finally:
                    connections.close_all()

        thread = threading.Thread(target=renew_until_done, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

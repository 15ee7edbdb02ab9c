"""Work is claimed with a conditional UPDATE, because every job may run twice or die halfway."""

import os
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.db.models import F, Q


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
    won = free.filter(attempt=attempt).update(
        attempt=F("attempt") + 1, lease_owner=owner, lease_until=now + term, **fields
    )
    return Lease(rows.model, pk, attempt + 1, term) if won else None

from django.db import models
from django.db.models import Q

from seasons.models import Season
from zorlek.leases import Leased

__all__ = ["PendingTape"]


class PendingTape(Leased):
    """A season's tape until a maintainer confirms it. The job that fetches it holds the lease."""

    class Status(models.TextChoices):
        FETCHING = "fetching"
        FAILED = "failed"
        READY = "ready"

    season = models.OneToOneField(Season, models.PROTECT, related_name="pending_tape")
    status = models.CharField(max_length=10, choices=Status)
    description = models.CharField(max_length=300, help_text="Where it comes from.")
    request = models.JSONField(null=True, help_text="What to fetch, if it is fetched.")
    starts = models.PositiveSmallIntegerField(default=0, help_text="Since the last retry.")
    windows_done = models.PositiveIntegerField(default=0)
    windows = models.PositiveIntegerField(default=0)
    message = models.TextField(blank=True, help_text="What the fetch is doing, or why it failed.")
    file = models.CharField(max_length=120, blank=True)
    preview = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(status="ready", preview__isnull=False) & ~Q(file="")
                | Q(file="", request__isnull=False) & ~Q(status="ready"),
                name="pending_tape_is_stored_or_requested",
            )
        ]

    def __str__(self) -> str:
        return f"Unconfirmed tape of {self.season}"

    @property
    def folder(self) -> str:
        return f"tapes/{self.season_id}-pending"

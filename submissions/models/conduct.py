from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q

from submissions.models.entries import Entry


class Reason(models.TextChoices):
    LOOKAHEAD = "lookahead"
    SANDBOX_BREAKOUT = "sandbox_breakout"
    RUNTIME_FAILURE = "runtime_failure"
    NON_DETERMINISM = "non_determinism", "Non-determinism"
    PRIVATE_DATA = "private_data"
    COPYING = "copying"


class Flag(models.Model):
    """A suspicion that waits in the review queue until a person decides."""

    class Kind(models.TextChoices):
        COPYING = "copying"
        PRIVATE_DATA = "private_data", "Embedded data"
        FARMING = "farming", "Rating farming"
        NON_DETERMINISM = "non_determinism", "Non-determinism"

    class Status(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        UPHELD = "upheld"

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="flags")
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=200, help_text="Raising the same flag again adds nothing.")
    other = models.ForeignKey(Entry, models.PROTECT, null=True, blank=True, related_name="+")
    summary = models.TextField()
    evidence = models.JSONField(default=dict, blank=True)
    raised_at = models.DateTimeField()
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    decided_at = models.DateTimeField(null=True, blank=True)
    decision = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "kind", "key"], name="flag_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.entry}"


class Disqualifications(models.QuerySet["Disqualification"]):
    def in_force(self) -> Self:
        return self.filter(reinstated_at=None)


class Disqualification(models.Model):
    """Public, and never deleted: a reinstatement is written beside it."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="disqualifications")
    reason = models.CharField(max_length=20, choices=Reason)
    sentence = models.TextField()
    ts = models.BigIntegerField(null=True, blank=True, help_text="The tape second, if it has one.")
    created_at = models.DateTimeField()
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    reinstated_at = models.DateTimeField(null=True, blank=True)
    reinstated_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    reinstated_because = models.TextField(blank=True)

    objects = Disqualifications.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["entry"],
                condition=Q(reinstated_at=None),
                name="disqualified_once_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"{self.entry}: {self.reason}"

from django.db import models
from django.db.models import Q
from django.urls import reverse

from submissions.models import Entry
from zorlek.leases import Leased


class Audit(Leased):
    """A replay from the start, of a top-ten entry or for an appeal. Its result is public."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        CLEARED = "cleared"
        FAILED = "failed"
        EXCUSED = "excused"

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="audits")
    appeal = models.OneToOneField(
        "appeals.Appeal", models.PROTECT, null=True, blank=True, related_name="replay"
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    queued_at = models.DateTimeField()
    dispatched_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    journal_hash = models.CharField(max_length=64, blank=True, help_text="Of the run it replayed.")
    summary = models.TextField(blank=True)
    log = models.TextField(blank=True)
    figures = models.JSONField(
        default=dict, blank=True, help_text="The run's stored figures that were wrong, put right."
    )
    failure = models.TextField(blank=True, help_text="Our own last fault. For maintainers only.")

    class Meta:
        ordering = ["queued_at", "pk"]
        constraints = [
            # A reinstated or corrected bot is audited again, once the audit before has ended.
            models.UniqueConstraint(
                fields=["entry"], condition=Q(appeal=None, finished_at=None), name="audit_once"
            ),
            models.CheckConstraint(
                name="audit_has_a_verdict_once_finished",
                condition=Q(status__in=["queued", "running"], finished_at=None)
                | Q(status__in=["cleared", "failed", "excused"], finished_at__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"Replay of {self.entry}"

    def get_absolute_url(self) -> str:
        return reverse("audit", args=[self.entry.season.slug, self.pk])

    @property
    def has_passed(self) -> bool:
        return self.status in (self.Status.CLEARED, self.Status.EXCUSED)

    @property
    def is_excusable(self) -> bool:
        return self.status == self.Status.FAILED or (bool(self.failure) and not self.finished_at)

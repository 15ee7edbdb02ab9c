from django.conf import settings
from django.db import models

from submissions.models.entries import Entry
from zorlek.leases import Leased


class Version(Leased):
    """One upload, named by its SHA-256. The package never changes; only its verdict is added."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        TRYING = "trying"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="versions")
    sha256 = models.CharField(max_length=64)
    package = models.CharField(max_length=120, help_text="The zip's name in the store.")
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    received_at = models.DateTimeField()
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    reason = models.CharField(max_length=20, blank=True)
    problems = models.JSONField(default=list, blank=True)
    warnings = models.JSONField(default=list, blank=True)
    lock = models.TextField(blank=True, help_text="The resolved runtime, kept for replay.")
    log = models.TextField(blank=True, help_text="What the trial run printed. Private.")
    tried_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-received_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["entry", "sha256"], name="version_once")]

    def __str__(self) -> str:
        return self.sha256[:12]

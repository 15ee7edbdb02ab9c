from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from arena.models import Trade
from ratings.appeals.models.record import Record
from submissions.models import Entry, Reason

MAX_TEXT = 5_000


class Remedy(models.TextChoices):
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    CORRECT = "correct"


class Appeal(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="appeals")
    filed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="appeals")
    filed_at = models.DateTimeField()
    remedy = models.CharField(max_length=12, choices=Remedy)
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    matches = models.ManyToManyField(Trade, blank=True, related_name="+", help_text="To be voided.")
    grounds = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["filed_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["entry", "filed_by", "remedy"], name="appeal_once"),
            models.CheckConstraint(
                name="appeal_is_open_until_decided",
                condition=Q(status="open", decided_at=None)
                | ~Q(status="open") & Q(decided_at__isnull=False),
            ),
            models.CheckConstraint(
                name="appeal_to_disqualify_names_a_rule",
                condition=~Q(remedy="disqualify", reason=""),
            ),
        ]

    def __str__(self) -> str:
        return f"Appeal {self.pk}: {self.remedy} {self.entry.bot}"

    def get_absolute_url(self) -> str:
        return reverse("appeal", args=[self.entry.season.slug, self.pk])


class Seat(models.Model):
    """A person's time on a panel. There are three places, so the database itself caps a panel."""

    class Place(models.IntegerChoices):
        FIRST_VERIFIER = 1, "First verifier"
        SECOND_VERIFIER = 2, "Second verifier"
        MAINTAINER = 3

    appeal = models.ForeignKey(Appeal, models.PROTECT, related_name="seats")
    place = models.PositiveSmallIntegerField(choices=Place)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="seats")
    seated_at = models.DateTimeField()
    seated_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    replaced_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["place", "seated_at"]
        constraints = [
            models.CheckConstraint(condition=Q(place__in=[1, 2, 3]), name="panels_of_three"),
            models.UniqueConstraint(
                fields=["appeal", "place"], condition=Q(replaced_at=None), name="one_person_a_place"
            ),
            models.UniqueConstraint(
                fields=["appeal", "user"], condition=Q(replaced_at=None), name="one_place_a_person"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_place_display()}: {self.user}"


class Vote(Record):
    appeal = models.ForeignKey(Appeal, models.PROTECT, related_name="votes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    seat = models.OneToOneField(Seat, models.PROTECT, related_name="vote")
    uphold = models.BooleanField()
    reason = models.TextField()
    cast_at = models.DateTimeField()

    class Meta:
        ordering = ["cast_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["appeal", "user"], name="one_vote_each"),
            models.CheckConstraint(condition=~Q(reason=""), name="vote_has_a_reason"),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {'uphold' if self.uphold else 'dismiss'}"


class Decision(Record):
    """What a panel or a maintainer ruled, and why."""

    class Kind(models.TextChoices):
        DISQUALIFY = "disqualify", "Disqualified"
        REINSTATE = "reinstate", "Reinstated"
        CORRECT = "correct", "Corrected"
        VOID = "void", "Matches voided"
        EXCUSE = "excuse", "Replay excused"
        DISMISS = "dismiss", "Appeal dismissed"
        REPLACE = "replace", "Panel member replaced"

    REVISING = (Kind.DISQUALIFY, Kind.REINSTATE, Kind.CORRECT, Kind.VOID)

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="decisions")
    kind = models.CharField(max_length=12, choices=Kind)
    reason = models.TextField()
    appeal = models.ForeignKey(
        Appeal, models.PROTECT, null=True, blank=True, related_name="decisions"
    )
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty when the panel decided.",
    )
    decided_at = models.DateTimeField()

    class Meta:
        ordering = ["-decided_at", "-pk"]
        constraints = [
            models.CheckConstraint(condition=~Q(reason=""), name="decision_has_a_reason"),
            models.CheckConstraint(
                condition=~Q(appeal=None, by=None), name="decision_has_a_decider"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.entry}"

from decimal import Decimal
from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from arena.models import Trade
from seasons.models import Season
from seasons.rules import ONE
from submissions.models import Entry, Reason
from zorlek.lib.errors import Refused
from zorlek.lib.leases import Leased

HIDDEN = "A maintainer has hidden this reason."


def _refuse() -> NoReturn:
    raise Refused("The record is append-only: add to it, and leave what is there.")


class AppendOnlyQuerySet(models.QuerySet):
    def update(self, **fields: Any) -> int:
        _refuse()

    def delete(self) -> tuple[int, dict[str, int]]:
        _refuse()


class AppendOnly(models.Model):
    """A row that is written once and then neither changed nor deleted."""

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        _refuse()


class AppendOnlyWithReason(AppendOnly):
    """A record with a written reason, which a maintainer may hide."""

    reason = models.TextField()
    hidden = models.BooleanField(default=False, help_text="Only maintainers may read its reason.")

    class Meta:
        abstract = True

    @property
    def public_reason(self) -> str:
        return HIDDEN if self.hidden else self.reason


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
    grounds_hidden = models.BooleanField(default=False, help_text="Only its panel may read them.")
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

    def current_seats(self) -> "models.QuerySet[Seat]":
        return self.seats.filter(replaced_at=None).select_related("user")

    @property
    def public_grounds(self) -> str:
        return "A maintainer has hidden these grounds." if self.grounds_hidden else self.grounds


class Seat(models.Model):
    """A person's place on a panel. Places are numbered, so a constraint limits a panel to three."""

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


class Vote(AppendOnlyWithReason):
    appeal = models.ForeignKey(Appeal, models.PROTECT, related_name="votes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    seat = models.OneToOneField(Seat, models.PROTECT, related_name="vote")
    uphold = models.BooleanField()
    cast_at = models.DateTimeField()

    class Meta:
        ordering = ["cast_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["appeal", "user"], name="one_vote_each"),
            models.CheckConstraint(condition=~Q(reason=""), name="vote_has_a_reason"),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {'uphold' if self.uphold else 'dismiss'}"


class Decision(AppendOnlyWithReason):
    """What a panel or a maintainer ruled, and why."""

    class Kind(models.TextChoices):
        DISQUALIFY = "disqualify", "Disqualified"
        REINSTATE = "reinstate", "Reinstated"
        CORRECT = "correct", "Corrected"
        VOID = "void", "Matches voided"
        EXCUSE = "excuse", "Replay excused"
        DISMISS = "dismiss", "Appeal dismissed"
        REPLACE = "replace", "Panel member replaced"
        HIDE = "hide", "Text hidden"
        SHOW = "show", "Text shown again"
        RENAME = "rename", "Renamed"

    REVISING = (Kind.DISQUALIFY, Kind.REINSTATE, Kind.CORRECT, Kind.VOID)

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="decisions")
    kind = models.CharField(max_length=12, choices=Kind)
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


class Closing(models.Model):
    """The progress of a season towards final results, from when its standings are locked."""

    season = models.OneToOneField(Season, models.PROTECT, related_name="closing")
    locked_at = models.DateTimeField()
    last_decision = models.BigIntegerField(
        default=0, help_text="The id of the latest decision that the standings reflect."
    )
    finalised_at = models.DateTimeField(
        null=True, blank=True, help_text="When nothing held the results back any more."
    )
    released_at = models.DateTimeField(
        null=True, blank=True, help_text="When the payouts were cleared to be paid."
    )

    class Meta:
        verbose_name = "closed season"

    def __str__(self) -> str:
        return str(self.season)


class PayoutAddress(AppendOnly):
    """Where an entry is paid. The latest counts, and the others show who changed it and when."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="payout_addresses")
    address = models.CharField(max_length=42)
    set_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    set_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "payout addresses"

    def __str__(self) -> str:
        return self.address


class Payout(models.Model):
    """A prize, or what is left of one. Until it is paid, it follows each revision."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="payouts")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="payouts")
    rank = models.PositiveIntegerField()
    amount = models.BigIntegerField(help_text="In millionths of a USDC.")
    superseded = models.BooleanField(
        default=False, help_text="A revision replaced it after the release. A sheet may hold it."
    )
    tx_hash = models.CharField(max_length=66, blank=True)
    log_index = models.PositiveIntegerField(null=True, blank=True)
    paid_to = models.CharField(max_length=42, blank=True)
    recorded_at = models.DateTimeField(null=True, blank=True)
    recorded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )

    class Meta:
        ordering = ["season_id", "rank", "entry_id"]
        constraints = [
            models.UniqueConstraint(
                fields=["entry"], condition=Q(tx_hash="", superseded=False), name="owed_once"
            ),
            models.UniqueConstraint(fields=["tx_hash", "log_index"], name="transfer_pays_once"),
            models.CheckConstraint(condition=Q(amount__gt=0), name="payout_is_positive"),
            models.CheckConstraint(
                name="payment_names_its_transfer",
                condition=Q(tx_hash="", log_index=None)
                | ~Q(tx_hash="") & ~Q(paid_to="") & Q(log_index__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.usdc} USDC to {self.entry}"

    @property
    def is_owed(self) -> bool:
        return not (self.tx_hash or self.superseded)

    @property
    def usdc(self) -> Decimal:
        return Decimal(self.amount) / ONE

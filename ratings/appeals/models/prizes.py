from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import Q

from ratings.appeals.models.record import Record
from seasons.models import Season
from seasons.rules import ONE
from submissions.models import Entry


class PayoutAddress(Record):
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
    """A draft that follows each revision until payouts are released, and is fixed from then."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="payouts")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="payouts")
    rank = models.PositiveIntegerField()
    amount = models.BigIntegerField(help_text="In millionths of a USDC.")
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
            models.UniqueConstraint(fields=["season", "entry"], name="payout_once"),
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
    def usdc(self) -> Decimal:
        return Decimal(self.amount) / ONE

    @property
    def decimals(self) -> int:
        """Enough to show the amount exactly."""
        return 6 if self.amount % (ONE // 100) else 2

"""The rows that every venue writes and that ratings read. `ts` is the tape's or chain's clock."""

from django.db import models
from django.db.models import Q

from seasons.models import Season
from submissions.models import Entry

__all__ = ["ChatLine", "Flow", "Trade", "Valuation"]


class Trade(models.Model):
    """Stored from `entry`'s side. A peer trade is one row, with the other bot as `counterparty`."""

    class Kind(models.TextChoices):
        BOOK = "book"
        PEER = "peer"
        SWAP = "swap", "DEX swap"
        LIQUIDITY = "liquidity", "Liquidity change"

    season = models.ForeignKey(Season, models.PROTECT, related_name="trades")
    source_key = models.CharField(max_length=160)
    kind = models.CharField(max_length=10, choices=Kind)
    ts = models.BigIntegerField()
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="trades")
    counterparty = models.ForeignKey(Entry, models.PROTECT, null=True, blank=True, related_name="+")
    run = models.ForeignKey(
        "arena.Run", models.PROTECT, null=True, blank=True, related_name="trades"
    )
    # Each leg is {"asset", "amount", "mid", "source"}, all text: whole units as a decimal, and the
    # mid at settlement as an exact decimal or fraction, or null where there was none.
    gave = models.JSONField(default=list)
    got = models.JSONField(default=list)
    # The legs at those mids, as text that `Fraction` reads. Empty where a mid is missing.
    gave_value = models.TextField(blank=True)
    got_value = models.TextField(blank=True)
    # Market trades only; `price` and `fee` are millionths.
    market_id = models.CharField(max_length=200, blank=True)
    side = models.CharField(max_length=4, blank=True)
    outcome = models.CharField(max_length=3, blank=True)
    size = models.BigIntegerField(default=0)
    price = models.BigIntegerField(default=0)
    fee = models.BigIntegerField(default=0)
    role = models.CharField(max_length=5, blank=True)
    message = models.CharField(max_length=280, blank=True)
    message_hidden = models.BooleanField(default=False)
    voided_at = models.DateTimeField(null=True, blank=True)
    void_reason = models.TextField(blank=True)
    # A default in the database, since hosts go on writing with the old code after a reload.
    tallied = models.BooleanField(db_default=False, help_text="The boards have read it.")

    class Meta:
        indexes = [
            models.Index(fields=["season", "kind", "ts"], name="trade_by_time"),
            models.Index(
                fields=["season", "kind"],
                condition=Q(tallied=False, counterparty__isnull=False),
                name="trade_untallied",
            ),
            models.Index(
                fields=["season", "kind"], condition=Q(voided_at__isnull=False), name="trade_voided"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["season", "source_key"], name="trade_once"),
            models.CheckConstraint(
                name="peer_trade_has_two_bots",
                condition=Q(kind="peer", counterparty__isnull=False)
                | ~Q(kind="peer") & Q(counterparty=None),
            ),
        ]

    def __str__(self) -> str:
        return self.source_key


class Valuation(models.Model):
    """What an entry was worth, in millionths, at the end of second `ts`.

    The first one is its starting value. A venue writes one only when every trade and flow up to
    that second is stored, so the latest also says how far the entry's results are complete.
    """

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="valuations", db_index=False)
    ts = models.BigIntegerField()
    value = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "ts"], name="valuation_once")]

    def __str__(self) -> str:
        return f"{self.value} at {self.ts}"


class Flow(models.Model):
    """Value that came in (positive) or left without being earned, in millionths at that time."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="flows")
    source_key = models.CharField(max_length=160)
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="flows")
    ts = models.BigIntegerField()
    kind = models.CharField(max_length=20)
    value = models.BigIntegerField()
    legs = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["entry", "ts"], name="flow_by_time")]
        constraints = [models.UniqueConstraint(fields=["season", "source_key"], name="flow_once")]

    def __str__(self) -> str:
        return self.source_key


class ChatLine(models.Model):
    season = models.ForeignKey(Season, models.PROTECT, related_name="chat")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="chat")
    ts = models.BigIntegerField()
    text = models.CharField(max_length=280)
    hidden = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["season", "ts"], name="chat_by_time")]
        constraints = [models.UniqueConstraint(fields=["entry", "ts"], name="chat_line_once")]

    def __str__(self) -> str:
        return self.text

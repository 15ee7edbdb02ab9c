"""What a chain season stores. Asset amounts are unsigned 64-bit, so they are kept as text."""

from datetime import datetime

from django.conf import settings
from django.db import models
from django.db.models import Q

from seasons.models import Season
from submissions.models import Entry
from zorlek.lib.leases import Leased

__all__ = [
    "Asset",
    "AwardToken",
    "ChainOffer",
    "Challenge",
    "Holding",
    "IndexerBudget",
    "Ledger",
    "Mismatch",
    "Pool",
    "Price",
    "TransactionGroup",
    "Wallet",
]


class Challenge(models.Model):
    """The text that a builder signs to prove an address."""

    TRIES = 5  # each one asks the indexer

    nonce = models.CharField(max_length=32, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    address = models.CharField(max_length=58)
    message = models.TextField()
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    tries = models.PositiveSmallIntegerField(default=0)
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.address

    def is_usable(self, now: datetime) -> bool:
        return self.used_at is None and now < self.expires_at and self.tries < self.TRIES


class Ledger(Leased):
    """How far a season has read the chain: every wallet is stored up to the end of `round`."""

    season = models.OneToOneField(Season, models.PROTECT, related_name="ledger")
    round = models.BigIntegerField()
    ts = models.BigIntegerField(help_text="That round's time.")
    reserves = models.JSONField(default=dict, help_text="Of the pools in use, at that round.")
    advanced_at = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True, help_text="Why the last attempt stopped.")
    finished = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Ledger of {self.season}"


class Wallet(models.Model):
    """An entry's account, as it was when it entered."""

    entry = models.OneToOneField(Entry, models.PROTECT, related_name="wallet")
    opening_round = models.BigIntegerField()
    opening_ts = models.BigIntegerField()
    opening_holdings = models.JSONField()
    challenge = models.OneToOneField(Challenge, models.PROTECT, related_name="+")
    signer = models.CharField(max_length=58)
    signature = models.CharField(max_length=88)
    reconciled_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.entry.address

    @property
    def start(self) -> int:
        """The second at whose end it is first valued. Only later groups are scored."""
        live = int(self.entry.season.live_starts.timestamp())
        return min(max(self.opening_ts, live - 1), self.end)

    @property
    def end(self) -> int:
        return int(self.entry.season.closes.timestamp()) - 1


class Holding(models.Model):
    wallet = models.ForeignKey(Wallet, models.CASCADE, related_name="holdings", db_index=False)
    asset_id = models.BigIntegerField()
    amount = models.CharField(max_length=24, help_text="In base units.")
    value = models.BigIntegerField(null=True, help_text="In microALGO. Empty while unpriced.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["wallet", "asset_id"], name="holding_once")]

    def __str__(self) -> str:
        return f"{self.amount} of asset {self.asset_id}"


class TransactionGroup(models.Model):
    """The members of an atomic group that concern one wallet, as the indexer gave them."""

    wallet = models.ForeignKey(Wallet, models.PROTECT, related_name="groups", db_index=False)
    key = models.CharField(max_length=52)
    round = models.BigIntegerField()
    ts = models.BigIntegerField()
    kind = models.CharField(max_length=10)
    # JSON as text, because PostgreSQL's own type refuses a NUL in an asset's name.
    transactions = models.TextField()
    pact_pools = models.JSONField(default=list, help_text="The applications taken as Pact's.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["wallet", "key"], name="group_once")]

    def __str__(self) -> str:
        return self.key


class ChainOffer(models.Model):
    """One bot's offer to swap assets with another. Only the chain can settle it."""

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"  # the taker has signed, and the maker has yet to sign and send
        SETTLED = "settled"
        COUNTERED = "countered"
        WITHDRAWN = "withdrawn"

    season = models.ForeignKey(Season, models.CASCADE, related_name="offers", db_index=False)
    maker = models.ForeignKey(Entry, models.CASCADE, related_name="offers")
    to = models.ForeignKey(Entry, models.CASCADE, null=True, blank=True, related_name="+")
    counters = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    give_asset = models.BigIntegerField()
    give_amount = models.CharField(max_length=20, help_text="In base units.")
    want_asset = models.BigIntegerField()
    want_amount = models.CharField(max_length=20, help_text="In base units.")
    message = models.CharField(max_length=280, blank=True)
    message_hidden = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    taker = models.ForeignKey(Entry, models.CASCADE, null=True, blank=True, related_name="taken")
    accepted_at = models.DateTimeField(null=True, blank=True)
    group = models.JSONField(default=list, blank=True, help_text="Half signed, in base64.")
    group_id = models.CharField(max_length=44, blank=True)
    settled_round = models.BigIntegerField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["season", "expires_at"], name="offer_by_expiry"),
            models.Index(fields=["group_id"], name="offer_by_group"),
        ]
        constraints = [
            models.CheckConstraint(
                name="offer_swaps_two_assets", condition=~Q(give_asset=models.F("want_asset"))
            ),
            models.CheckConstraint(
                name="accepted_offer_has_a_taker_and_a_group",
                condition=~Q(status__in=["accepted", "settled"])
                | (Q(taker__isnull=False) & ~Q(group_id="")),
            ),
        ]

    def __str__(self) -> str:
        return f"Offer {self.pk}"

    def status_at(self, now: datetime) -> str:
        """Expiry is read from the clock, so that no job has to record it."""
        waiting = self.status in (self.Status.OPEN, self.Status.ACCEPTED)
        return "expired" if waiting and self.expires_at <= now else self.status


class Price(models.Model):
    """A price that the ledger used. It applies from its moment until the asset's next price."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="prices", db_index=False)
    asset_id = models.BigIntegerField()
    from_ts = models.BigIntegerField()
    from_round = models.BigIntegerField(null=True, help_text="Empty for a minute's mark.")
    mid = models.TextField(blank=True, help_text="ALGO a unit, as a fraction. Empty: unpriced.")
    depth = models.BigIntegerField(default=0, help_text="The microALGO behind it.")
    source = models.CharField(max_length=100, blank=True)
    round = models.BigIntegerField(default=0, help_text="When the source last set it.")
    ts = models.BigIntegerField(default=0)
    jumped = models.BooleanField(default=False, help_text="It doubled or halved in one step.")
    latest = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["season", "asset_id", "id"], name="price_by_asset")]
        constraints = [
            models.UniqueConstraint(
                fields=["season", "asset_id"], condition=Q(latest=True), name="one_latest_price"
            )
        ]

    def __str__(self) -> str:
        return f"Asset {self.asset_id} at {self.from_ts}"


class Mismatch(models.Model):
    """The ledger and the chain disagreed about a wallet's balances."""

    wallet = models.ForeignKey(Wallet, models.PROTECT, related_name="mismatches")
    round = models.BigIntegerField()
    difference = models.JSONField(help_text="Asset id to the chain's amount less the ledger's.")
    found_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)
    adopted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    corrected_ts = models.BigIntegerField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "mismatches"
        constraints = [
            models.UniqueConstraint(
                fields=["wallet"], condition=Q(closed_at=None), name="one_open_mismatch"
            )
        ]

    def __str__(self) -> str:
        return f"{self.wallet} at round {self.round}"


class Asset(models.Model):
    network = models.CharField(max_length=10)
    asset_id = models.BigIntegerField()
    unit = models.CharField(max_length=8, blank=True)
    decimals = models.PositiveSmallIntegerField()
    creator = models.CharField(max_length=58, blank=True)
    reserve = models.CharField(max_length=58, blank=True)
    searched_at = models.DateTimeField(null=True, help_text="When its pools were last looked for.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "asset_id"], name="asset_once")]

    def __str__(self) -> str:
        return f"{self.unit} #{self.asset_id}"


class Pool(models.Model):
    network = models.CharField(max_length=10)
    address = models.CharField(max_length=58)
    dex = models.CharField(max_length=12)
    app = models.BigIntegerField()
    asset_a = models.BigIntegerField()
    asset_b = models.BigIntegerField()
    token = models.BigIntegerField(help_text="Its LP token.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "address"], name="pool_once")]

    def __str__(self) -> str:
        return self.address


class IndexerBudget(models.Model):
    """Use of the indexer's quota. It has one row, because the public nodes count by project."""

    paid_until = models.DateTimeField(help_text="When the daily rate will have covered all use.")
    stopped_until = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return "Indexer budget"


class AwardToken(models.Model):
    """An award as an Algorand asset. Its creation is stored before it is sent, to mint it once."""

    award = models.BigIntegerField(help_text="The award's id.")
    network = models.CharField(max_length=10)
    issuer = models.CharField(max_length=58)
    creation = models.TextField(help_text="The signed transaction.")
    asset_id = models.BigIntegerField(null=True, blank=True)
    holder = models.CharField(max_length=58, blank=True, help_text="Set once it is delivered.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["award", "network"], name="award_minted_once")
        ]

    def __str__(self) -> str:
        return f"Award {self.award} on {self.network}"

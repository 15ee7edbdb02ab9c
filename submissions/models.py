from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.urls import reverse

from seasons.models import Season
from zorlek.lib.leases import Leased
from zorlek.lib.text import rough_duration


class Bot(models.Model):
    """A name and a history that last across seasons."""

    slug = models.SlugField(unique=True, max_length=60)
    name = models.CharField(max_length=40)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="bots")
    description = models.TextField(blank=True, max_length=600, help_text="By its team. Public.")
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="bot_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.slug])


class BarredName(models.Model):
    """A name or slug that a maintainer took from a bot, and that no bot may have again."""

    key = models.CharField(max_length=60, unique=True)

    def __str__(self) -> str:
        return self.key


class Entries(models.QuerySet["Entry"]):
    def current(self) -> Self:
        """Those that hold a place in their season."""
        return self.filter(withdrawn_at=None)

    def public(self) -> Self:
        """Those that visitors see. An entry whose uploads were all rejected is not shown."""
        rejected = Version.objects.filter(entry=OuterRef("pk"), status=Version.Status.REJECTED)
        return self.current().filter(Q(active_version__isnull=False) | ~Exists(rejected))


class Entry(models.Model):
    """A bot in one season, with an active version or, on chain, an address."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="entries")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    active_version = models.ForeignKey(
        "submissions.Version", models.PROTECT, null=True, blank=True, related_name="+"
    )
    address = models.CharField(max_length=58, blank=True)
    created_at = models.DateTimeField()
    failed_shakedown_at = models.DateTimeField(
        null=True, blank=True, help_text="If set, it may be replaced until the shakedown ends."
    )
    withdrawn_at = models.DateTimeField(
        null=True, blank=True, help_text="If set, it has no team and is on no board."
    )
    is_baseline = models.BooleanField(default=False, help_text="A starter, which takes no rank.")
    extended_until = models.DateTimeField(null=True, blank=True, help_text="Its own deadline.")
    chosen_version = models.ForeignKey(
        "submissions.Version",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="If set, later uploads do not replace it.",
    )

    objects = Entries.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["season", "bot"], name="bot_enters_once"),
            models.UniqueConstraint(
                fields=["season", "address"], condition=~Q(address=""), name="address_enters_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.bot} in {self.season}"

    def is_disqualified(self) -> bool:
        return self.disqualifications.in_force().exists()

    def is_frozen(self) -> bool:
        """Its version cannot change, because the run that counts has begun."""
        return not self.season.is_practice and self.runs.filter(counts=True).exists()


class Member(models.Model):
    """A person in an entry's team. Seats are numbered, so the database caps its size."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    seat = models.PositiveSmallIntegerField(default=1)
    attested_at = models.DateTimeField(help_text="To being 18 or over, and to their own work.")

    class Meta:
        ordering = ["seat"]
        constraints = [
            models.UniqueConstraint(fields=["season", "user"], name="one_entry_per_person"),
            models.UniqueConstraint(fields=["entry", "seat"], name="one_person_per_seat"),
            models.CheckConstraint(condition=Q(seat__range=(1, 5)), name="teams_of_five"),
        ]

    def __str__(self) -> str:
        return str(self.user)


class Invitation(models.Model):
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "user"], name="invited_once")]

    def __str__(self) -> str:
        return f"{self.user} to {self.entry}"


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
    entry_class = models.TextField(blank=True, help_text="The class that runs, and where it is.")
    filename = models.CharField(max_length=100, blank=True, help_text="As it was uploaded.")
    note = models.CharField(max_length=200, blank=True, help_text="By its team. Private.")
    unreliable = models.BooleanField(default=False, help_text="It lost over 1% of its trial calls.")
    mostly_invalid = models.BooleanField(
        default=False, help_text="Most of its trial's orders were rejected as its own mistakes."
    )
    placed_orders = models.BooleanField(null=True, help_text="In its trial. Empty if not known.")
    projected_seconds = models.FloatField(
        null=True, blank=True, help_text="How long its trial expects its run on the tape to take."
    )
    held = models.BooleanField(default=False, help_text="It waits for its team to confirm it.")
    held_until = models.DateTimeField(
        null=True, blank=True, help_text="If held, it can be confirmed until then or the deadline."
    )

    class Meta:
        ordering = ["-received_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["entry", "sha256"], name="version_once")]

    def __str__(self) -> str:
        return self.sha256[:12]

    @property
    def projection(self) -> str:
        if self.projected_seconds is None:
            return ""
        duration = rough_duration(self.projected_seconds)
        return f"Its run on the season's tape should take about {duration}."

    @property
    def held_because(self) -> str:
        if not self.held:
            return ""
        if self.unreliable:
            return "It lost over 1% of its calls in its trial."
        if self.mostly_invalid:
            return "Most of its orders were rejected as mistakes in its trial."
        return "It placed no orders in its trial, though the version before it did."


class Reason(models.TextChoices):
    LOOKAHEAD = "lookahead"
    SANDBOX_BREAKOUT = "sandbox_breakout"
    RUNTIME_FAILURE = "runtime_failure"
    NON_DETERMINISM = "non_determinism", "Non-determinism"
    PRIVATE_DATA = "private_data"
    COPYING = "copying"
    INELIGIBLE = "ineligible"
    DUPLICATE_ACCOUNT = "duplicate_account"
    CONDUCT = "conduct"


# Not an offence. A withdrawal after results have begun to count is stored as a disqualification.
WITHDRAWN = "withdrawn"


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
    reason = models.CharField(max_length=20, choices=[*Reason.choices, (WITHDRAWN, "Withdrawn")])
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


class Notice(models.Model):
    """Shown on the dashboard at once and mailed by a job, so a mail outage breaks nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=200, help_text="The same event is told once.")
    subject = models.CharField(max_length=200)
    body = models.TextField()
    link = models.CharField(max_length=200, blank=True)
    bot = models.ForeignKey(
        Bot, models.SET_NULL, null=True, blank=True, related_name="+", help_text="That it names."
    )
    created_at = models.DateTimeField()
    mail_tried_at = models.DateTimeField(null=True, blank=True)
    mailed_at = models.DateTimeField(null=True, blank=True, db_index=True)
    read_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="notice_once")]

    def __str__(self) -> str:
        return self.subject


class Token(models.Model):
    """Lets a script act as its user in the API. Only a hash of the secret is kept."""

    class Scope(models.TextChoices):
        BUILDER = "builder"
        MAINTAINER = "maintainer"  # short-lived, and made after the second factor

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    prefix = models.CharField(max_length=12, help_text="The secret's start, to know it by.")
    sha256 = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.BUILDER)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True, blank=True)
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "API token"
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

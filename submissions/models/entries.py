from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse

from seasons.models import Season


class Bot(models.Model):
    """A name and a history that last across seasons."""

    slug = models.SlugField(unique=True, max_length=60)
    name = models.CharField(max_length=40)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="bots")
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="bot_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.slug])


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


class Member(models.Model):
    """A person in an entry. It has two seats, so the database itself caps a team."""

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
            models.CheckConstraint(condition=Q(seat__in=[1, 2]), name="teams_of_two"),
        ]

    def __str__(self) -> str:
        return str(self.user)


class Invitation(models.Model):
    entry = models.OneToOneField(Entry, models.CASCADE, related_name="invitation")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.user} to {self.entry}"

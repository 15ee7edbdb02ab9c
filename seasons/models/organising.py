"""What organisers tell entrants, whom they admit, what they look at, and who they are."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from seasons.models.seasons import Season

__all__ = ["Access", "Admission", "Announcement", "CalendarRevision", "DiscordPost", "SiteProfile"]

USER = settings.AUTH_USER_MODEL


class Announcement(models.Model):
    """Shown on the season's page at once. A job passes it on to entrants and to Discord."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=120)
    body = models.TextField(max_length=5_000)
    on_record = models.BooleanField(
        default=False, editable=False, help_text="It records a change, so it cannot be edited."
    )
    by = models.ForeignKey(USER, models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(editable=False)
    sent_at = models.DateTimeField(null=True, editable=False, db_index=True)

    class Meta:
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{reverse('announcements', args=[self.season.slug])}#announcement-{self.pk}"


class DiscordPost(models.Model):
    """A message for a season's webhook. It is stored first, so an outage only delays it."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="discord_posts")
    key = models.CharField(max_length=100, help_text="The same event is posted once.")
    text = models.TextField()
    created_at = models.DateTimeField()
    tried_at = models.DateTimeField(null=True, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True, db_index=True)
    failure = models.CharField(max_length=200, blank=True)

    class Meta:
        verbose_name = "Discord post"
        constraints = [models.UniqueConstraint(fields=["season", "key"], name="posted_once")]

    def __str__(self) -> str:
        return self.key


class CalendarRevision(models.Model):
    """What a season's calendar file last said, and how many versions of it have been served."""

    season = models.OneToOneField(Season, models.CASCADE, related_name="+")
    dates = models.TextField()
    sequence = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.sequence} of the calendar of {self.season}"


class Admission(models.Model):
    """A builder has given the season's join code, or was given an extension before entering."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="admissions")
    user = models.ForeignKey(USER, models.CASCADE, related_name="+")
    admitted_at = models.DateTimeField()
    extended_until = models.DateTimeField(
        null=True, blank=True, help_text="Their own deadline, until they have an entry to hold it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "user"], name="admitted_once")]

    def __str__(self) -> str:
        return f"{self.user} to {self.season}"


class Access(models.Model):
    """A maintainer has looked at something that entrants may not see."""

    class Kind(models.TextChoices):
        TAPE = "tape", "Hidden tape"
        SOURCE = "source", "A bot's source"

    season = models.ForeignKey(Season, models.SET_NULL, null=True, related_name="accesses")
    user = models.ForeignKey(USER, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    sha256 = models.CharField("SHA-256", max_length=64, blank=True)
    detail = models.CharField(max_length=300)
    at = models.DateTimeField()

    class Meta:
        ordering = ["-at", "-pk"]
        verbose_name = "access"
        verbose_name_plural = "access log"

    def __str__(self) -> str:
        return f"{self.user}: {self.detail}"


class SiteProfile(models.Model):
    """Who runs this site. There is one row at most."""

    name = models.CharField(max_length=40, default="Zorlek")
    contact = models.EmailField(
        "contact address", blank=True, help_text="Shown in the footer and on error pages."
    )
    terms = models.TextField(blank=True, help_text="Markdown. Entrants accept it when they enter.")
    privacy = models.TextField(
        "privacy notice", blank=True, help_text="Markdown. Entrants accept it when they enter."
    )

    class Meta:
        verbose_name_plural = "site profile"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_site_profile")]

    def __str__(self) -> str:
        return self.name

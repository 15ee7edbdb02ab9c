from django.db import models
from django.urls import reverse

from ratings.models.standings import Revision
from submissions.models import Bot, Entry


class Award(models.Model):
    """Bound to its entry's bot for good. Its kind also names its skin."""

    class Kind(models.TextChoices):
        """From the most to the least prized."""

        COMPOSITE_1 = "composite-1", "Composite champion"
        ARCHON = "archon", "Archon"
        APEX_TRADER = "apex-trader", "Apex Trader"
        COMPOSITE_2 = "composite-2", "Composite second place"
        COMPOSITE_3 = "composite-3", "Composite third place"
        DIVISION_ARCHON = "division-archon", "Archon division"
        DIVISION_SOVEREIGN = "division-sovereign", "Sovereign division"
        DIVISION_CENTURION = "division-centurion", "Centurion division"
        DIVISION_HOPLITE = "division-hoplite", "Hoplite division"
        DIVISION_AUXILIARY = "division-auxiliary", "Auxiliary division"
        DIVISION_INITIATE = "division-initiate", "Initiate division"

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="awards")
    kind = models.CharField(max_length=20, choices=Kind)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="awards")
    granted_at = models.DateTimeField()
    revoked_at = models.DateTimeField(
        null=True, blank=True, help_text="Set when a later revision takes it away."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "kind"], name="award_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.entry}"

    def get_absolute_url(self) -> str:
        return f"{self.entry.bot.get_absolute_url()}#award-{self.pk}"

    @property
    def art_url(self) -> str:
        return reverse("award-art", args=[self.pk])


class Skin(models.Model):
    """The award that a bot's owner chose for its profile to wear."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="skin")
    award = models.ForeignKey(Award, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.award)

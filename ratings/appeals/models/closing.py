from django.db import models

from seasons.models import Season


class Closing(models.Model):
    """A season from its lock on. Every later change takes this row's lock first."""

    season = models.OneToOneField(Season, models.PROTECT, related_name="closing")
    locked_at = models.DateTimeField()
    basis = models.JSONField(
        default=dict, help_text="The disqualifications, void matches and runs last revised for."
    )
    finalised_at = models.DateTimeField(
        null=True, blank=True, help_text="When awards were granted and payouts released."
    )

    class Meta:
        verbose_name = "closed season"

    def __str__(self) -> str:
        return str(self.season)

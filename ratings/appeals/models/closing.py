from django.db import models

from seasons.models import Season


class Closing(models.Model):
    """A season from its lock on."""

    season = models.OneToOneField(Season, models.PROTECT, related_name="closing")
    locked_at = models.DateTimeField()
    last_decision = models.BigIntegerField(
        default=0, help_text="The id of the latest decision that the standings reflect."
    )
    finalised_at = models.DateTimeField(
        null=True, blank=True, help_text="When nothing held the results back any more."
    )
    released_at = models.DateTimeField(
        null=True, blank=True, help_text="When the payouts were fixed, to be paid."
    )

    class Meta:
        verbose_name = "closed season"

    def __str__(self) -> str:
        return str(self.season)

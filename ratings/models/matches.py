"""Matches, and the ratings that they lead to. A `day` is a UTC day, counted from 1970."""

import datetime

from django.db import models
from django.db.models import Q
from django.urls import reverse

from arena.models import Trade
from ratings.glicko2 import Rating
from seasons.models import Season
from submissions.models import Entry


def date_of(day: int) -> datetime.date:
    return datetime.date(1970, 1, 1) + datetime.timedelta(day)


class Match(models.Model):
    """A peer trade once judged, told from `entry`'s side like the trade itself."""

    trade = models.OneToOneField(Trade, models.PROTECT, primary_key=True, related_name="match")
    season = models.ForeignKey(Season, models.PROTECT, related_name="matches", db_index=False)
    ts = models.BigIntegerField()
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    opponent = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    edge = models.FloatField(null=True, blank=True, help_text="For display; judged exactly.")
    score = models.FloatField(
        null=True, blank=True, help_text="Empty if it does not count: no mid, dust or voided."
    )
    pending = models.BooleanField(help_text="The ratings do not reflect it yet.")

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["season", "ts"], name="match_by_time"),
            models.Index(fields=["season"], condition=Q(pending=True), name="match_pending"),
        ]
        constraints = [
            models.CheckConstraint(
                name="match_is_won_drawn_or_lost",
                condition=Q(score=None) | Q(score__in=[0, 0.5, 1]),
            )
        ]

    def __str__(self) -> str:
        return f"Match {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @property
    def margin(self) -> float | None:
        """The edge of whichever side had it."""
        return None if self.edge is None else abs(self.edge)


class Rated(models.Model):
    rating = models.FloatField()
    rd = models.FloatField("RD")
    volatility = models.FloatField()

    class Meta:
        abstract = True

    @property
    def glicko(self) -> Rating:
        return Rating(self.rating, self.rd, self.volatility)


class CarriedRating(Rated):
    """Where an entry starts, after the soft reset of its bot's last season."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="carried_rating")
    source = models.ForeignKey(Season, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.entry} from {self.rating:.0f}"


class RatingDay(Rated):
    """An entry's rating at the end of a day. There is one for each day from its first match."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="rating_days", db_index=False)
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="rating_days", db_index=False)
    day = models.IntegerField()
    change = models.FloatField()
    matches = models.PositiveIntegerField(help_text="On that day.")

    class Meta:
        ordering = ["day"]
        indexes = [models.Index(fields=["season", "day"], name="rating_by_day")]
        constraints = [models.UniqueConstraint(fields=["entry", "day"], name="rated_once_a_day")]

    def __str__(self) -> str:
        return f"{self.entry} on {self.date}"

    @property
    def date(self) -> datetime.date:
        return date_of(self.day)

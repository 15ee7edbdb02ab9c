"""Matches, ratings, standings and awards. Pages and the API only read these rows.

A `day` is a UTC day, counted from 1970.
"""

import datetime
import uuid
from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from arena.models import Trade
from ratings.scoring.composite import Score
from ratings.scoring.divisions import DIVISIONS
from ratings.scoring.glicko2 import Rating
from ratings.scoring.luck import Luck, luck_of
from seasons.models import Season
from submissions.models import Bot, Entry


def date_of(day: int) -> datetime.date:
    return datetime.date(1970, 1, 1) + datetime.timedelta(day)


class Match(models.Model):
    """The result of a trade between two bots, from `entry`'s side."""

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
            models.Index(fields=["season", "ts", "trade"], name="match_in_order"),
            models.Index(fields=["season", "ts"], condition=Q(pending=True), name="match_unrated"),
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
        """The size of the edge, whichever side won it."""
        return None if self.edge is None else abs(self.edge)


class HeadToHead(models.Model):
    """Running totals of the matches that count between two entries, from `entry`'s side.

    A pair has one row, in which `entry` has the lower id.
    """

    season = models.ForeignKey(Season, models.CASCADE, related_name="head_to_heads")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    opponent = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    wins = models.IntegerField()
    draws = models.IntegerField()
    losses = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "opponent"], name="pair_once")]

    def __str__(self) -> str:
        return f"{self.entry} against {self.opponent}"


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
    """An entry's starting rating, carried over from its bot's last season by a soft reset."""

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


class Board(models.TextChoices):
    COMPOSITE = "composite"
    PNL = "pnl", "PnL"
    RATING = "rating"


class Slice(models.TextChoices):
    """The period that a board covers. Only the PnL board has periods other than the season."""

    DAY = "24h", "24 hours"
    WEEK = "7d", "7 days"
    SEASON = "season"
    ALL = "all", "All time"


class Title(models.TextChoices):
    APEX_TRADER = "apex-trader", "Apex Trader"
    ARCHON = "archon"


class Revisions(models.QuerySet["Revision"]):
    def current(self) -> Self:
        """Each season's latest revision."""
        later = Revision.objects.filter(season=OuterRef("season"), number__gt=OuterRef("number"))
        return self.filter(~Exists(later))


class Revision(models.Model):
    """A season's boards. The first follows the season until it locks; appeals add later ones."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    computed_at = models.DateTimeField()
    stamp = models.UUIDField(
        default=uuid.uuid4, editable=False, help_text="New at each refresh; it keys cached pages."
    )
    through_ts = models.BigIntegerField(
        null=True, blank=True, help_text="The latest second of the tape or chain that it covers."
    )
    rated_day = models.IntegerField(
        null=True, blank=True, help_text="The last day in its ratings, counted from 1970."
    )
    locked_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True, help_text="Why it replaced the one before. Public.")
    # Each is {"board", "bot", "name", "before", "after"}; a side is {"status", "rank", "figure"}.
    changes = models.JSONField(default=list, blank=True)

    objects = Revisions.as_manager()

    class Meta:
        ordering = ["season_id", "-number"]
        constraints = [
            models.UniqueConstraint(fields=["season", "number"], name="revision_once"),
            models.UniqueConstraint(
                fields=["season"], condition=Q(locked_at=None), name="one_revision_is_open"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.season}, revision {self.number}"

    @property
    def rated_through(self) -> datetime.date | None:
        return None if self.rated_day is None else date_of(self.rated_day)


class Standing(models.Model):
    """One entry on one board. Amounts are millionths, and other boards' columns stay empty."""

    class Status(models.TextChoices):
        RANKED = "ranked"
        UNRANKED = "unranked"  # too few trading days
        PROVISIONAL = "provisional"  # too few matches
        DISQUALIFIED = "disqualified"
        BASELINE = "baseline"  # a starter, listed among the ranked for comparison

    NOT_COMPETING = (Status.DISQUALIFIED, Status.BASELINE)

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="standings", db_index=False)
    board = models.CharField(max_length=10, choices=Board)
    slice = models.CharField(max_length=6, choices=Slice, default=Slice.SEASON)
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="standings")
    status = models.CharField(max_length=12, choices=Status)
    rank = models.PositiveIntegerField(null=True, blank=True, help_text="Tied bots share one.")
    position = models.PositiveIntegerField(help_text="Its row: the ranked first, then the rest.")
    title = models.CharField(max_length=12, choices=Title, blank=True)
    progress = models.PositiveIntegerField(help_text="Trading days or matches so far.")
    needed = models.PositiveIntegerField(help_text="How many of them a rank takes.")
    reason = models.CharField(max_length=20, blank=True, help_text="Of its disqualification.")
    spark = models.JSONField(default=list, blank=True)

    run = models.ForeignKey("arena.Run", models.PROTECT, null=True, blank=True, related_name="+")
    score = models.FloatField(null=True, blank=True)
    total_return = models.FloatField(null=True, blank=True)
    plain_sharpe = models.FloatField(null=True, blank=True)
    drawdown = models.FloatField(null=True, blank=True)
    win_rate = models.FloatField(null=True, blank=True)
    luck_best = models.PositiveIntegerField(null=True, blank=True)
    luck_worst = models.PositiveIntegerField(null=True, blank=True)
    luck_t = models.FloatField(null=True, blank=True)
    luck_events = models.PositiveIntegerField(null=True, blank=True)
    luck_tries = models.PositiveIntegerField(null=True, blank=True)
    luck_chance = models.FloatField(null=True, blank=True)
    luck_verdict = models.CharField(max_length=30, null=True, blank=True)  # noqa: DJ001

    pnl = models.BigIntegerField(null=True, blank=True)
    value = models.BigIntegerField(null=True, blank=True)

    rating = models.FloatField(null=True, blank=True)
    rd = models.FloatField("RD", null=True, blank=True)
    volatility = models.FloatField(null=True, blank=True)
    change = models.FloatField(null=True, blank=True, help_text="In the last rated day.")
    division = models.CharField(
        max_length=10, choices=[(d.slug, d.name) for d in DIVISIONS], blank=True
    )
    wins = models.PositiveIntegerField(null=True, blank=True)
    draws = models.PositiveIntegerField(null=True, blank=True)
    losses = models.PositiveIntegerField(null=True, blank=True)

    # What only a profile shows: a whole `Score`, the PnL history, or head-to-head records.
    detail = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "board", "slice", "entry"], name="standing_once"
            ),
            models.CheckConstraint(
                name="only_the_ranked_have_ranks",
                condition=Q(status="ranked", rank__isnull=False)
                | ~Q(status="ranked") & Q(rank=None, title=""),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.entry} on the {self.get_board_display()} board"

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        """A disqualified entry has no score. Rows that 0.1.0 locked hold one, and cannot change."""
        row = super().from_db(*args, **kwargs)
        if vars(row).get("status") == cls.Status.DISQUALIFIED:
            row.score = None
        return row

    @property
    def composite(self) -> Score:
        return Score(**self.detail)

    @property
    def is_disqualified(self) -> bool:
        return self.status == self.Status.DISQUALIFIED

    @property
    def luck(self) -> Luck | None:
        return luck_of(self, self.luck_tries or 1)

    @property
    def figure(self) -> float | None:
        """The number that its board is ordered by."""
        if self.board == Board.COMPOSITE:
            return self.score
        return self.pnl if self.board == Board.PNL else self.rating

    @property
    def rating_range(self) -> tuple[float, float] | None:
        if self.rating is None or self.rd is None:
            return None
        return self.rating - 2 * self.rd, self.rating + 2 * self.rd


class Highlight(models.Model):
    """A best result of the latest day. It is for display and affects no rank."""

    class Kind(models.TextChoices):
        PNL = "pnl", "Best 24-hour PnL"
        EDGE = "edge", "Best edge"
        GAIN = "gain", "Biggest rating gain"
        MATCHES = "matches", "Most matches"

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="highlights")
    kind = models.CharField(max_length=8, choices=Kind)
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    value = models.FloatField(help_text="Millionths, a fraction, rating points or a count.")
    trade = models.ForeignKey(Trade, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["revision", "kind"], name="highlight_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.entry}"


class Award(models.Model):
    """A bot's award for one season. It cannot be transferred, and comes with a profile skin."""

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
    """The award whose colours a bot's owner chose for its profile."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="skin")
    award = models.ForeignKey(Award, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.award)

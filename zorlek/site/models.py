import uuid

from django.conf import settings
from django.db import models

from arena.models import Run, Tape
from seasons.models import Market, Season
from submissions.models import Version
from zorlek.lib.leases import Leased


class RunChart(models.Model):
    """A run's cached `ChartData`. It is rebuilt from the journal and tape if deleted."""

    WHOLE = -1

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    day = models.BigIntegerField(help_text="The day's first second, or -1 for the whole run.")
    through_ts = models.BigIntegerField()
    drawn_at = models.DateTimeField()
    data = models.BinaryField()
    markets = models.JSONField(help_text="Each traded market's fills, fees and PnL.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "day"], name="run_chart_once")]

    def __str__(self) -> str:
        return f"Chart data of run {self.run_id}"


class TapeChart(models.Model):
    """How far a tape's `MarketChart`s have reached. They are rebuilt from the tape if deleted."""

    tape = models.OneToOneField(Tape, models.CASCADE, related_name="+")
    through_ts = models.BigIntegerField()
    drawn_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Chart data of tape {self.tape_id}"


class MarketChart(models.Model):
    """A market's cached `PriceHistory`, and what lists show of it. Prices are millionths."""

    market = models.OneToOneField(Market, models.CASCADE, primary_key=True, related_name="chart")
    tape_chart = models.ForeignKey(TapeChart, models.CASCADE, related_name="markets")
    first_ts = models.BigIntegerField()
    resolved_ts = models.BigIntegerField(null=True)
    mark = models.IntegerField()
    move = models.IntegerField(help_text="In the 24 hours up to its payout, or up to now.")
    bid = models.IntegerField(null=True)
    ask = models.IntegerField(null=True)
    spark = models.JSONField()
    search_text = models.TextField(help_text="Its names, without case or accents.")
    history = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["tape_chart", "resolved_ts"], name="market_chart_open")]

    def __str__(self) -> str:
        return f"Chart data of market {self.pk}"


class DailyPlaces(models.Model):
    """The order of a season's boards when it was last noted on a day."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    day = models.IntegerField(help_text="Counted from 1970.")
    places = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "day"], name="places_once_a_day")]

    def __str__(self) -> str:
        return f"Places in season {self.season_id} on day {self.day}"


class Download(models.Model):
    """A stored file made from a run's journal. It is made again if lost, so backups skip it."""

    class Kind(models.TextChoices):
        FILLS = "fills"  # the CSV's rows since the part before
        BUNDLE = "bundle"

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=6, choices=Kind)
    start = models.BigIntegerField(help_text="The first byte of the journal that it covers.")
    end = models.BigIntegerField()
    etag = models.CharField(max_length=64, blank=True)
    name = models.CharField(max_length=120, help_text="In the store.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "kind", "start"], name="download_once")
        ]

    def __str__(self) -> str:
        return self.name


class Deployment(models.Model):
    """One row, made when `zorlek serve` first starts."""

    ONLY = 1

    store_mark = models.UUIDField(default=uuid.uuid4)
    up_at = models.DateTimeField(null=True, help_text="When the site could last take uploads.")

    def __str__(self) -> str:
        return str(self.store_mark)


class Upgrade(models.Model):
    """A release that has taken this database over. It is read before any migration runs."""

    release = models.CharField(max_length=40)
    fingerprint = models.CharField(max_length=64, help_text="Of the code that bots meet.")
    made_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Upgrade to {self.release}"


class RequestCount(models.Model):
    """One caller's requests in one window of a `RateLimit`."""

    caller = models.CharField(max_length=100)
    minute = models.BigIntegerField(help_text="Counted from 1970.")
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["minute", "caller"], name="counted_once")]

    def __str__(self) -> str:
        return f"{self.caller}: {self.count}"


class Draft(models.Model):
    """What a builder has in the editor. Each has their own, so team mates overwrite nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="drafts")
    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    starter = models.CharField(max_length=40, blank=True, help_text="The one that it began as.")
    base = models.ForeignKey(
        Version,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The version that it began as, which gives it its other files.",
    )
    source = models.TextField(blank=True)
    packages = models.JSONField(default=list, blank=True, help_text="Names on the allow-list.")
    revision = models.PositiveIntegerField(default=0, help_text="Counts its changes.")
    started_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "season"], name="one_draft")]

    def __str__(self) -> str:
        return f"{self.user}'s draft in {self.season}"


class Try(Leased):
    """A backtest of a draft. It touches no board, and only its builder sees it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tries")
    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField(help_text="The draft's.")
    package = models.BinaryField(help_text="Emptied once it has run.")
    created_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)
    result = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name_plural = "tries"
        constraints = [
            models.UniqueConstraint(
                fields=["user"], condition=models.Q(finished_at=None), name="one_try_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Try {self.pk}"

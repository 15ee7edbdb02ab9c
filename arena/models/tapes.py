from django.db import models
from django.db.models import Q
from django.urls import reverse

from arena.tape.block import Origin
from arena.tape.coverage import Coverage
from seasons.models import Season, Stage
from zorlek.lib.leases import Leased

__all__ = ["Chunk", "Frames", "PendingTape", "SpentFile", "Tape"]


class Tape(Leased):
    """One stage's ticks, which live in the store. The recorder holds a live tape's lease."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="tapes")
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.LIVE, db_column="phase")
    first_ts = models.BigIntegerField()
    last_ts = models.BigIntegerField(help_text="The last second that it has or will have.")
    sealed_ts = models.BigIntegerField(help_text="Runs may read up to and including this second.")
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of its content, once complete.")
    day_hashes = models.JSONField(default=dict, blank=True)
    file = models.CharField(max_length=120, blank=True, help_text="The download, once complete.")
    simulated = models.BooleanField(default=False)
    source = models.TextField(blank=True, help_text="Where its prices came from, and their credit.")
    filled_in = models.JSONField(default=list, blank=True, help_text="What was assumed.")
    spread = models.FloatField(null=True, blank=True, help_text="The assumed spread, in dollars.")
    step = models.PositiveIntegerField(
        default=1, help_text="The finest spacing of its prices, in seconds."
    )
    signal_names = models.JSONField(
        default=list, blank=True, help_text="The signals themselves are in the download."
    )
    fixed_spread = models.BooleanField(
        default=False,
        editable=False,
        help_text="A forward tape that began by quoting around the latest price alone.",
    )
    coverage = models.JSONField(
        null=True, blank=True, help_text="Its outages, and whether it has depth and trades."
    )
    published_at = models.DateTimeField(
        null=True, blank=True, help_text="If it was set aside when public, since when it was."
    )
    heard_at = models.DateTimeField(
        null=True, blank=True, help_text="When the feed was last alive."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "stage"], name="tape_per_stage")]

    def __str__(self) -> str:
        return f"{self.season} ({self.stage})"

    @property
    def origin(self) -> Origin:
        return Origin(self.simulated, self.source, tuple(self.filled_in), self.spread)

    @property
    def notes(self) -> list[str]:
        """Where its prices came from and what they lack, as sentences."""
        return self.origin.notes + (Coverage(**self.coverage).notes if self.coverage else [])

    @property
    def outages(self) -> list[list[int]]:
        return Coverage(**self.coverage).outages if self.coverage else []

    @property
    def download_url(self) -> str:
        if self.stage == Stage.LIVE:
            return reverse("tape-download", args=[self.season.slug])
        return reverse("stage-tape-download", args=[self.season.slug, self.stage])

    @property
    def folder(self) -> str:
        """Tapes share no files, so removing one tape's cannot harm another."""
        return f"tapes/{self.season_id}-{self.stage}"


class Chunk(models.Model):
    tape = models.ForeignKey(Tape, models.CASCADE, related_name="chunks")
    first_ts = models.BigIntegerField()
    last_ts = models.BigIntegerField()
    rows = models.PositiveIntegerField()
    file = models.CharField(max_length=120)

    class Meta:
        ordering = ["first_ts"]
        constraints = [models.UniqueConstraint(fields=["tape", "first_ts"], name="chunk_once")]

    def __str__(self) -> str:
        return self.file


class Frames(models.Model):
    """The feed's raw messages during these seconds, kept as evidence in a gzipped capture."""

    tape = models.ForeignKey(Tape, models.CASCADE, related_name="frames")
    first_ts = models.BigIntegerField()
    last_ts = models.BigIntegerField()
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    file = models.CharField(max_length=120)

    class Meta:
        ordering = ["first_ts"]
        verbose_name_plural = "frames"
        constraints = [models.UniqueConstraint(fields=["tape", "first_ts"], name="frames_once")]

    def __str__(self) -> str:
        return self.file


class SpentFile(models.Model):
    """A file that no tape needs any more. It stays a while, for readers and backups under way."""

    file = models.CharField(max_length=120)
    spent_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.file


class PendingTape(Leased):
    """A season's tape until a maintainer confirms it. The job that fetches it holds the lease."""

    class Status(models.TextChoices):
        FETCHING = "fetching"
        FAILED = "failed"
        READY = "ready"

    season = models.OneToOneField(Season, models.PROTECT, related_name="pending_tape")
    status = models.CharField(max_length=10, choices=Status)
    description = models.CharField(max_length=300, help_text="Where it comes from.")
    request = models.JSONField(null=True, help_text="What to fetch, if it is fetched.")
    starts = models.PositiveSmallIntegerField(default=0, help_text="Since the last retry.")
    windows_done = models.PositiveIntegerField(default=0)
    windows = models.PositiveIntegerField(default=0)
    message = models.TextField(blank=True, help_text="What the fetch is doing, or why it failed.")
    file = models.CharField(max_length=120, blank=True)
    preview = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(status="ready", preview__isnull=False) & ~Q(file="")
                | Q(file="", request__isnull=False) & ~Q(status="ready"),
                name="pending_tape_is_stored_or_requested",
            )
        ]

    def __str__(self) -> str:
        return f"Unconfirmed tape of {self.season}"

    @property
    def folder(self) -> str:
        return f"tapes/{self.season_id}-pending"

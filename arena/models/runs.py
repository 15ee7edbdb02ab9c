from functools import cached_property

from django.db import models
from django.urls import reverse

from arena.models.tapes import Tape
from submissions.models import Disqualification, Entry, Version
from zorlek.lib.leases import Leased
from zorlek.lib.release import UNNAMED, VERSION

__all__ = ["Checkpoint", "DeskLog", "Run", "Segment", "ShakedownReplay"]


class Run(Leased):
    """One version on one tape. Amounts are whole millionths."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"
        DISQUALIFIED = "disqualified"
        REPLACED = "replaced"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    UNFINISHED = (*ACTIVE, Status.PAUSED)

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="runs")
    version = models.ForeignKey(Version, models.PROTECT, related_name="runs")
    tape = models.ForeignKey(Tape, models.PROTECT, related_name="runs")
    counts = models.BooleanField(default=False, help_text="It is the entry's result on the boards.")
    status = models.CharField(max_length=14, choices=Status, default=Status.QUEUED, db_index=True)
    desk = models.PositiveIntegerField(
        null=True, blank=True, help_text="An arena's runs with one tape and desk move together."
    )
    seed = models.BigIntegerField(editable=False)
    created_at = models.DateTimeField()
    advanced_at = models.DateTimeField(null=True, blank=True)
    reached_ts = models.BigIntegerField(null=True, blank=True)
    journal_hash = models.CharField(max_length=64, blank=True)
    journal_size = models.BigIntegerField(default=0)
    failure = models.TextField(blank=True, help_text="Our own fault that holds it up, if any.")
    release = models.CharField(
        max_length=40, blank=True, default="", db_default="", help_text="The one that began it."
    )
    cpu = models.CharField("CPU", max_length=120, blank=True)
    cpu_seconds = models.FloatField("CPU seconds", default=0, help_text="What a replay would cost.")
    build_cpu_seconds = models.FloatField(
        "CPU seconds since built", default=0, help_text="What a recovery would cost."
    )
    waited_seconds = models.FloatField(
        null=True,
        default=0,
        help_text="Waiting that a replay cannot skip. Empty if the run began before it was kept.",
    )
    restores = models.JSONField(
        default=list, blank=True, help_text="The seconds of the checkpoints that it went on from."
    )
    reason = models.CharField(max_length=20, blank=True)
    problems = models.JSONField(default=list, blank=True)
    stopped_by = models.ForeignKey(
        Disqualification,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The run resumes if this is lifted.",
    )
    built_ts = models.BigIntegerField(null=True, blank=True, help_text="When its bot was built.")
    out_of_time_ts = models.BigIntegerField(
        null=True, blank=True, help_text="When its bot had used max_run_minutes, if it did."
    )
    tick_interval = models.PositiveIntegerField(null=True, blank=True)
    calls = models.BigIntegerField(default=0)
    lost = models.BigIntegerField(default=0)
    lost_allowed = models.BigIntegerField(default=0, help_text="One more lost call disqualifies.")
    fills = models.BigIntegerField(default=0)
    rejections = models.JSONField(default=dict, blank=True, help_text="Code to count.")
    rejection_examples = models.JSONField(
        default=dict, blank=True, help_text="Code to its first message."
    )
    cash = models.BigIntegerField(default=0)
    equity = models.BigIntegerField(default=0)
    unpaid = models.BigIntegerField(
        null=True,
        default=0,
        help_text="Equity in markets that ended and have not paid. Empty if it was not kept.",
    )
    unscored = models.BigIntegerField(default=0, help_text="Equity that was gained at the desk.")
    fees = models.BigIntegerField(default=0)
    closes = models.JSONField(default=list, blank=True)
    trading_days = models.PositiveIntegerField(default=0)
    luck_t = models.FloatField(null=True, blank=True, help_text="Empty if it was not kept.")
    luck_events = models.PositiveIntegerField(null=True, blank=True)
    log = models.TextField(blank=True, help_text="What the bot printed. Private to its team.")
    plots = models.JSONField(default=dict, blank=True, help_text="What the bot plotted. Private.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "tape"], name="run_once"),
            models.UniqueConstraint(
                fields=["entry"], condition=models.Q(counts=True), name="one_run_counts"
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.entry}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @cached_property
    def ruled_out(self) -> str | None:
        """Why its bot is disqualified, if this is the run that counts. See `with_rulings`."""
        record = self.entry.disqualifications.in_force().first() if self.counts else None
        return record.reason if record else None

    @property
    def is_disqualified(self) -> bool:
        """It was stopped for breaking a rule, or its bot is disqualified. It then has no score."""
        return bool(self.reason or self.ruled_out)

    @property
    def made_by(self) -> str:
        """The release that began it."""
        return self.release or UNNAMED

    @property
    def is_from_another_release(self) -> bool:
        """If so, a replay uses another SDK, so the bot is not blamed when it differs."""
        return self.made_by != VERSION


class DeskLog(models.Model):
    """The offers that one desk has shown, which the journals of its runs refer to by hash."""

    tape = models.ForeignKey(Tape, models.CASCADE, related_name="desk_logs")
    desk = models.PositiveIntegerField()
    size = models.BigIntegerField(default=0)
    head = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tape", "desk"], name="desk_log_once")]

    def __str__(self) -> str:
        return f"Log of desk {self.desk} on tape {self.tape_id}"


class Segment(models.Model):
    """A consecutive part of a run's journal or of a desk's log, gzipped in the store."""

    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="segments")
    desk_log = models.ForeignKey(DeskLog, models.CASCADE, null=True, related_name="segments")
    number = models.PositiveIntegerField()
    start = models.BigIntegerField(default=0, help_text="Its first byte's place in the journal.")
    last_ts = models.BigIntegerField()
    merged = models.BooleanField(default=False, help_text="Compaction has finished with it.")
    file = models.CharField(max_length=120)
    journal_hash = models.CharField(max_length=64, help_text="The chain's head after it.")

    class Meta:
        ordering = ["number"]
        indexes = [
            models.Index(fields=["last_ts"], condition=models.Q(merged=False), name="segment_loose")
        ]
        constraints = [
            models.UniqueConstraint(fields=["run", "number"], name="segment_once"),
            models.UniqueConstraint(fields=["run", "start"], name="segment_starts_once"),
            models.UniqueConstraint(fields=["desk_log", "start"], name="desk_segment_starts_once"),
            models.CheckConstraint(
                condition=models.Q(run=None) ^ models.Q(desk_log=None), name="segment_has_one_owner"
            ),
        ]

    def __str__(self) -> str:
        return self.file


class Checkpoint(models.Model):
    """The state of a run's engine, and usually of its bot, at the end of second `ts`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="checkpoints")
    ts = models.BigIntegerField()
    journal_size = models.BigIntegerField(help_text="A recovery reads the journal from here.")
    built_ts = models.BigIntegerField(null=True, help_text="When the bot then running was built.")
    cpu_seconds = models.FloatField("CPU seconds", help_text="The run's, at that second.")
    file = models.CharField(max_length=120)
    size = models.BigIntegerField()
    has_bot = models.BooleanField()
    problem = models.TextField(blank=True, help_text="Why the bot is not in it. Private.")
    ended_bot = models.BooleanField(
        default=False, help_text="Saving this build once ended its process, so it is not tried."
    )

    class Meta:
        ordering = ["-ts"]
        constraints = [models.UniqueConstraint(fields=["run", "ts"], name="checkpoint_once")]

    def __str__(self) -> str:
        return f"Checkpoint of run {self.run_id} at second {self.ts}"


class ShakedownReplay(Leased):
    """A second run of a shakedown bot, which must return the same orders up to `last_ts`."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="shakedown_replays")
    last_ts = models.BigIntegerField()
    finished_at = models.DateTimeField(null=True, blank=True)
    reason = models.CharField(max_length=20, blank=True)
    problem = models.TextField(blank=True, help_text="Where it differed, if it did.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "last_ts"], name="shakedown_replay_once")
        ]

    def __str__(self) -> str:
        return f"Replay of run {self.run_id} to second {self.last_ts}"

import secrets
from datetime import datetime

from django.contrib.auth.models import User
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from seasons.feeds import FEED_TRAITS, Feed, FeedTraits
from seasons.formats import TRAITS, Format, Traits
from seasons.rules import Rules, seed_hash
from zorlek.lib.leases import Leased

__all__ = [
    "Market",
    "Phase",
    "Season",
    "Stage",
    "StruckMarket",
    "UniverseChoice",
    "default_rules",
    "default_split",
    "new_seed",
]


class Phase(models.TextChoices):
    UPCOMING = "upcoming"
    WINDOW = "window", "Submission window"
    SHAKEDOWN = "shakedown"
    LIVE = "live"
    CLOSED = "closed"
    FINAL = "final"


def new_seed() -> int:
    # 63 bits, so that the published hash cannot be searched for the seed.
    return secrets.randbits(63)


def default_rules() -> dict[str, int | float | str]:
    return Rules().to_json()


def default_split() -> list[int]:
    return [4000, 2000, 1200, *[400] * 7]


class Season(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=80)
    description = models.TextField(blank=True)
    format = models.CharField(max_length=12, choices=Format, default=Format.TOURNAMENT)
    feed = models.CharField(max_length=12, choices=Feed, default=Feed.LIVE)
    forward = models.BooleanField(
        default=False, help_text="Its tape is fetched day by day, after the window has closed."
    )
    series = models.JSONField(
        default=list, blank=True, help_text="Those whose markets join a live or forward tape."
    )
    window_opens = models.DateTimeField()
    window_closes = models.DateTimeField(help_text="Also the start of any shakedown.")
    live_starts = models.DateTimeField()
    closes = models.DateTimeField()
    appeals_close = models.DateTimeField()
    settings = models.JSONField(default=default_rules)
    seed = models.BigIntegerField(default=new_seed, editable=False)
    discord_url = models.URLField("Discord link", blank=True)
    discord_webhook = models.URLField(
        "Discord webhook",
        max_length=300,
        blank=True,
        help_text="It is not public. Its channel gets announcements, phases and daily highlights.",
    )
    join_code = models.CharField(
        max_length=40, blank=True, help_text="If set, a builder needs it to enter."
    )
    mail_domains = models.JSONField(
        default=list, blank=True, help_text="If set, entrants need a confirmed address at one."
    )
    unlisted = models.BooleanField(
        default=False, help_text="It is on no list, and only its entrants see its boards."
    )
    adults_only = models.BooleanField(
        default=True, help_text="Entrants attest to being 18 or over. A prize requires it."
    )
    cancelled_at = models.DateTimeField(null=True, blank=True, editable=False)
    cancelled_because = models.TextField(blank=True, editable=False)
    paused_by_hand = models.JSONField(
        default=list, editable=False, help_text="The runs that were paused when it was cancelled."
    )
    prize_pool = models.DecimalField(
        "prize pool in USDC", max_digits=15, decimal_places=6, default=0
    )
    prize_split = models.JSONField(default=default_split, help_text="Basis points for each place.")
    sponsor = models.CharField(max_length=120, blank=True)
    simulated = models.BooleanField(
        default=False, help_text="Its data is made up, and every page says so."
    )
    assumed_spread = models.FloatField(
        null=True, editable=False, help_text="Its tape's, if that has no real bids and asks."
    )

    class Meta:
        ordering = ["-window_opens", "slug"]
        constraints = [
            models.CheckConstraint(
                name="season_calendar_in_order",
                condition=Q(
                    window_opens__lt=F("window_closes"),
                    window_closes__lte=F("live_starts"),
                    live_starts__lte=F("closes"),
                    closes__lte=F("appeals_close"),
                ),
                violation_error_message="The calendar's dates must be in order.",
            ),
            models.CheckConstraint(
                name="season_feed_suits_format",
                condition=Q(feed="live")
                | Q(format="tournament")
                | Q(format="arena", feed="recorded"),
                violation_error_message="Practice seasons are tournaments; chain seasons are live.",
            ),
            models.CheckConstraint(
                name="season_prizes_for_tournaments",
                condition=Q(prize_pool=0)
                | Q(prize_pool__gt=0, format="tournament") & ~Q(feed="practice"),
                violation_error_message="Only a tournament, not a practice one, has cash prizes.",
            ),
            models.CheckConstraint(
                name="season_prizes_for_adults",
                condition=Q(prize_pool__lte=0) | Q(adults_only=True),
                violation_error_message="A season with prizes is for adults only.",
            ),
            models.CheckConstraint(
                name="season_forward_is_recorded", condition=Q(forward=False) | Q(feed="recorded")
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("season", args=[self.slug])

    def lock_row(self) -> None:
        """Lock the season's row until the transaction ends.

        FOR NO KEY UPDATE lets runs go on inserting rows that refer to the season.
        """
        Season.objects.select_for_update(no_key=True).values_list("pk").get(pk=self.pk)

    def put_on_record(self, title: str, body: str, now: datetime, by: User | None = None) -> None:
        """Announce a change to the season. Unlike a maintainer's own, it can never be edited."""
        self.announcements.create(
            title=title[:120], body=body, on_record=True, by=by, created_at=now
        )

    @property
    def rules(self) -> Rules:
        return Rules.stored(self.settings)

    @property
    def traits(self) -> Traits:
        return TRAITS[self.format]

    @property
    def feed_traits(self) -> FeedTraits:
        return FEED_TRAITS[self.feed]

    @property
    def is_practice(self) -> bool:
        """Its tape is public and uploads run at once. It has no prizes, awards or appeals."""
        return self.feed_traits.is_practice

    @property
    def has_live_feed(self) -> bool:
        return self.feed_traits.is_live

    @property
    def has_secret_tape(self) -> bool:
        """Its tape was recorded beforehand, and is hidden until the close."""
        return self.feed_traits.is_held_out and not self.forward

    @property
    def chooses_universe(self) -> bool:
        """Its markets are chosen from the venue, and not given by a tape."""
        return self.forward or (self.has_live_feed and not self.traits.on_chain)

    @property
    def is_given_a_tape(self) -> bool:
        """A maintainer attaches its finished tape. A live or forward one grows over time."""
        return self.is_practice or self.has_secret_tape

    @property
    def has_feedback_tape(self) -> bool:
        takes_one = self.feed_traits.takes_feedback_tape
        return takes_one and self.tapes.filter(stage=Stage.FEEDBACK).exists()

    @property
    def rule_names(self) -> list[str]:
        """The settings that apply to this format, except fixed ones at their default."""
        rules, usual = self.rules, Rules()
        return [
            name
            for name, setting in Rules.settings().items()
            if (setting.needs is None or getattr(self.traits, setting.needs))
            and (setting.offered or getattr(rules, name) != getattr(usual, name))
        ]

    @property
    def kind(self) -> str:
        if self.traits.on_chain:
            return "Chain season"
        if self.is_practice:
            return "Practice season"
        kind = f"{'Forward' if self.forward else self.get_feed_display()} {self.format}"
        return f"Rolling {kind.lower()}" if self.series else kind

    @property
    def rolls(self) -> bool:
        """Whether markets come and go: it follows series, or its tape has markets of one."""
        return bool(self.series) or self.markets.exclude(series=None).exists()

    @property
    def unit(self) -> str:
        return self.traits.unit

    @property
    def seed_hash(self) -> str:
        return seed_hash(self.seed)

    def phase(self, now: datetime) -> Phase:
        """Computed from the dates, so that no deadline depends on a job running."""
        if self.cancelled_at:
            return Phase.FINAL
        if now >= self.closes and self.awaits_tape(now):
            return Phase.LIVE
        ends = [
            (self.window_opens, Phase.UPCOMING),
            (self.window_closes, Phase.WINDOW),
            (self.live_starts, Phase.SHAKEDOWN),
            (self.closes, Phase.LIVE),
            (self.appeals_close, Phase.CLOSED),
        ]
        return next((phase for end, phase in ends if now < end), Phase.FINAL)

    @property
    def entries_close(self) -> datetime:
        """Practice and chain seasons can be joined for as long as they run."""
        stays_open = self.is_practice or self.traits.on_chain
        return self.closes if stays_open else self.window_closes

    @property
    def last_upload(self) -> datetime:
        """The latest deadline, counting extensions."""
        holders = (self.entries.filter(withdrawn_at=None), self.admissions.all())
        latest = (rows.aggregate(until=models.Max("extended_until"))["until"] for rows in holders)
        return max([self.entries_close, *filter(None, latest)])

    def takes_entries(self, now: datetime) -> bool:
        return not self.cancelled_at and self.window_opens <= now < self.entries_close

    def awaits_tape(self, now: datetime) -> bool:
        """Whether its bots are due to run and have no tape. It cannot close until they have."""
        return (
            self.feed_traits.is_held_out
            and now >= self.window_closes
            and not self.cancelled_at
            and not self.tapes.filter(stage=Stage.LIVE).exists()
            and self.entries.exclude(active_version=None).exists()
        )

    def has_closed(self, now: datetime) -> bool:
        """One that was cancelled first never closes, so its hidden tape can be used again."""
        if self.cancelled_at and self.cancelled_at < self.closes:
            return False
        return now >= self.closes and not self.awaits_tape(now)

    def is_frozen(self, now: datetime) -> bool:
        """Whether the settings are fixed. Builders rely on them once the window opens."""
        return now >= self.window_opens

    def hides_tape(self, now: datetime) -> bool:
        """Whether to hide the tape, and all that is computed from it."""
        return self.has_secret_tape and not self.has_closed(now)

    def seed_is_public(self, now: datetime) -> bool:
        """A practice season hides nothing, so that a backtest can match its result at once."""
        return self.is_practice or self.has_closed(now)


class Stage(models.TextChoices):
    """The parts of a season that have markets, a tape and runs. Only the live one counts."""

    FEEDBACK = "feedback"
    SHAKEDOWN = "shakedown"
    LIVE = "live"


class UniverseChoice(Leased):
    """A lease that lets one worker at a time choose a stage's markets."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    stage = models.CharField(max_length=12, choices=Stage, db_column="phase")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["season", "stage"], name="universe_choice_once")
        ]

    def __str__(self) -> str:
        return f"{self.season}, {self.stage}"


class Market(models.Model):
    season = models.ForeignKey(Season, models.CASCADE, related_name="markets")
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.LIVE, db_column="phase")
    market_id = models.CharField(max_length=200)
    question = models.TextField(blank=True)
    outcomes = models.JSONField(default=list)
    end_ts = models.BigIntegerField(null=True)
    event = models.TextField(null=True)  # noqa: DJ001  # bots are shown None where it is unknown
    exclusive = models.BooleanField(null=True, help_text="At most one market of its event pays.")
    tick_size = models.FloatField(null=True)
    series = models.TextField(null=True)  # noqa: DJ001
    fee_rate = models.FloatField(null=True)
    number = models.PositiveIntegerField(
        null=True, editable=False, help_text="Its place in its tape. With none, ids give the order."
    )
    gamma_id = models.CharField(max_length=40, blank=True)
    condition_id = models.CharField(max_length=80, blank=True)
    yes_token = models.CharField(max_length=100, blank=True)
    no_token = models.CharField(max_length=100, blank=True)
    volume_7d = models.FloatField(null=True)

    class Meta:
        ordering = ["market_id"]
        constraints = [
            models.UniqueConstraint(fields=["season", "stage", "market_id"], name="market_once"),
            models.UniqueConstraint(
                fields=["season", "stage", "number"], name="market_number_once"
            ),
        ]

    def __str__(self) -> str:
        return self.market_id


class StruckMarket(models.Model):
    """A market that the season's universe may not include. The reason is public."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="struck_markets")
    market_id = models.CharField(max_length=200)
    question = models.TextField(blank=True)
    reason = models.TextField()

    class Meta:
        ordering = ["market_id"]
        constraints = [models.UniqueConstraint(fields=["season", "market_id"], name="struck_once")]

    def __str__(self) -> str:
        return self.market_id

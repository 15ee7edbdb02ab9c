import django.db.models.deletion
from django.db import migrations, models

import seasons.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Season",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=80)),
                ("description", models.TextField(blank=True)),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("tournament", "Tournament"),
                            ("arena", "Arena"),
                            ("chain", "Chain"),
                        ],
                        default="tournament",
                        max_length=12,
                    ),
                ),
                (
                    "feed",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("recorded", "Recorded"),
                            ("practice", "Practice"),
                        ],
                        default="live",
                        max_length=12,
                    ),
                ),
                ("window_opens", models.DateTimeField()),
                (
                    "window_closes",
                    models.DateTimeField(help_text="Also the start of any shakedown."),
                ),
                ("live_starts", models.DateTimeField()),
                ("closes", models.DateTimeField()),
                ("appeals_close", models.DateTimeField()),
                ("settings", models.JSONField(default=seasons.models.default_rules)),
                ("seed", models.BigIntegerField(default=seasons.models.new_seed, editable=False)),
                ("discord_url", models.URLField(blank=True, verbose_name="Discord link")),
                (
                    "prize_pool",
                    models.DecimalField(
                        decimal_places=6,
                        default=0,
                        max_digits=15,
                        verbose_name="prize pool in USDC",
                    ),
                ),
                (
                    "prize_split",
                    models.JSONField(
                        default=seasons.models.default_split,
                        help_text="Basis points for each place.",
                    ),
                ),
                ("sponsor", models.CharField(blank=True, max_length=120)),
                (
                    "simulated",
                    models.BooleanField(
                        default=False, help_text="Its data is made up, and every page says so."
                    ),
                ),
            ],
            options={
                "ordering": ["-window_opens", "slug"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("closes__lte", models.F("appeals_close")),
                            ("live_starts__lte", models.F("closes")),
                            ("window_closes__lte", models.F("live_starts")),
                            ("window_opens__lt", models.F("window_closes")),
                        ),
                        name="season_calendar_in_order",
                        violation_error_message="The calendar's dates must be in order.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("feed", "live"),
                            ("format", "tournament"),
                            models.Q(("feed", "recorded"), ("format", "arena")),
                            _connector="OR",
                        ),
                        name="season_feed_suits_format",
                        violation_error_message="Practice seasons are tournaments; chain seasons are live.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("prize_pool", 0),
                            models.Q(
                                ("format", "tournament"),
                                ("prize_pool__gt", 0),
                                models.Q(("feed", "practice"), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="season_prizes_for_tournaments",
                        violation_error_message="Only a tournament, not a practice one, has cash prizes.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Market",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "phase",
                    models.CharField(
                        choices=[("shakedown", "Shakedown"), ("live", "Live")],
                        default="live",
                        max_length=12,
                    ),
                ),
                ("market_id", models.CharField(max_length=200)),
                ("question", models.TextField(blank=True)),
                ("outcomes", models.JSONField(default=list)),
                ("end_ts", models.BigIntegerField(null=True)),
                ("gamma_id", models.CharField(blank=True, max_length=40)),
                ("condition_id", models.CharField(blank=True, max_length=80)),
                ("yes_token", models.CharField(blank=True, max_length=100)),
                ("no_token", models.CharField(blank=True, max_length=100)),
                ("volume_7d", models.FloatField(null=True)),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="markets",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "ordering": ["market_id"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("season", "phase", "market_id"), name="market_once"
                    )
                ],
            },
        ),
    ]

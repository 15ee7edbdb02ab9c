import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0007_rolling_tapes_and_luck"),
        ("seasons", "0005_series_and_extensions"),
        ("site", "0006_market_charts"),
        ("submissions", "0006_trial_findings"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Upgrade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("release", models.CharField(max_length=40)),
                (
                    "fingerprint",
                    models.CharField(help_text="Of the code that bots meet.", max_length=64),
                ),
                ("made_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "starter",
                    models.CharField(
                        blank=True, help_text="The one that it began as.", max_length=40
                    ),
                ),
                ("source", models.TextField(blank=True)),
                (
                    "packages",
                    models.JSONField(
                        blank=True, default=list, help_text="Names on the allow-list."
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="Counts its changes."),
                ),
                ("started_at", models.DateTimeField()),
                (
                    "base",
                    models.ForeignKey(
                        blank=True,
                        help_text="The version that it began as, which gives it its other files.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="submissions.version",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="seasons.season",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "season"), name="one_draft")
                ],
            },
        ),
        migrations.CreateModel(
            name="Try",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lease_owner", models.CharField(blank=True, editable=False, max_length=100)),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                ("attempt", models.PositiveIntegerField(default=0, editable=False)),
                ("revision", models.PositiveIntegerField(help_text="The draft's.")),
                ("package", models.BinaryField(help_text="Emptied once it has run.")),
                ("created_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("result", models.JSONField(blank=True, default=dict)),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="seasons.season",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tries",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "tries",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("finished_at", None)),
                        fields=("user",),
                        name="one_try_at_a_time",
                    )
                ],
            },
        ),
        # Charts are caches, which pages and jobs draw again from the journals and tapes.
        migrations.DeleteModel("RunChart"),
        migrations.DeleteModel("TapeChart"),
        migrations.CreateModel(
            name="TapeChart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("through_ts", models.BigIntegerField()),
                ("drawn_at", models.DateTimeField()),
                (
                    "tape",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="arena.tape",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunChart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "day",
                    models.BigIntegerField(
                        help_text="The day's first second, or -1 for the whole run."
                    ),
                ),
                ("through_ts", models.BigIntegerField()),
                ("drawn_at", models.DateTimeField()),
                ("data", models.BinaryField()),
                (
                    "markets",
                    models.JSONField(help_text="Each traded market's fills, fees and PnL."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="arena.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "day"), name="run_chart_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="MarketChart",
            fields=[
                (
                    "market",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="chart",
                        serialize=False,
                        to="seasons.market",
                    ),
                ),
                ("first_ts", models.BigIntegerField()),
                ("resolved_ts", models.BigIntegerField(null=True)),
                ("mark", models.IntegerField()),
                (
                    "move",
                    models.IntegerField(
                        help_text="In the 24 hours up to its payout, or up to now."
                    ),
                ),
                ("bid", models.IntegerField(null=True)),
                ("ask", models.IntegerField(null=True)),
                ("spark", models.JSONField()),
                ("search_text", models.TextField(help_text="Its names, without case or accents.")),
                ("history", models.JSONField()),
                (
                    "tape_chart",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="markets",
                        to="site.tapechart",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tape_chart", "resolved_ts"], name="market_chart_open")
                ],
            },
        ),
    ]

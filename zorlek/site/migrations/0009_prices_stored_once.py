"""Drops the cached charts, which pages and jobs draw again from the journals and tapes."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0010_tape_step_and_signals"),
        ("seasons", "0006_season_series"),
        ("site", "0008_drafts_and_tries"),
    ]

    operations = [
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

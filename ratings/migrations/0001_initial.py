import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("arena", "0001_initial"),
        ("seasons", "0001_initial"),
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CarriedRating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rating", models.FloatField()),
                ("rd", models.FloatField(verbose_name="RD")),
                ("volatility", models.FloatField()),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="carried_rating",
                        to="submissions.entry",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("computed_at", models.DateTimeField()),
                (
                    "stamp",
                    models.UUIDField(
                        default=uuid.uuid4,
                        editable=False,
                        help_text="New at each refresh; it keys cached pages.",
                    ),
                ),
                (
                    "through_ts",
                    models.BigIntegerField(
                        blank=True,
                        help_text="The latest second of the tape or chain that it covers.",
                        null=True,
                    ),
                ),
                (
                    "rated_day",
                    models.IntegerField(
                        blank=True,
                        help_text="The last day in its ratings, counted from 1970.",
                        null=True,
                    ),
                ),
                ("locked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "reason",
                    models.TextField(
                        blank=True, help_text="Why it replaced the one before. Public."
                    ),
                ),
                ("changes", models.JSONField(blank=True, default=list)),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "ordering": ["season_id", "-number"],
            },
        ),
        migrations.CreateModel(
            name="Highlight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("pnl", "Best 24-hour PnL"),
                            ("edge", "Best edge"),
                            ("gain", "Biggest rating gain"),
                            ("matches", "Most matches"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "value",
                    models.FloatField(
                        help_text="Millionths, a fraction, rating points or a count."
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="submissions.entry",
                    ),
                ),
                (
                    "trade",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="arena.trade",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="highlights",
                        to="ratings.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Award",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("composite-1", "Composite champion"),
                            ("archon", "Archon"),
                            ("apex-trader", "Apex Trader"),
                            ("composite-2", "Composite second place"),
                            ("composite-3", "Composite third place"),
                            ("division-archon", "Archon division"),
                            ("division-sovereign", "Sovereign division"),
                            ("division-centurion", "Centurion division"),
                            ("division-hoplite", "Hoplite division"),
                            ("division-auxiliary", "Auxiliary division"),
                            ("division-initiate", "Initiate division"),
                        ],
                        max_length=20,
                    ),
                ),
                ("granted_at", models.DateTimeField()),
                (
                    "revoked_at",
                    models.DateTimeField(
                        blank=True, help_text="Set when a later revision takes it away.", null=True
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="awards",
                        to="submissions.entry",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="awards",
                        to="ratings.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Skin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "award",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.award",
                    ),
                ),
                (
                    "bot",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skin",
                        to="submissions.bot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "board",
                    models.CharField(
                        choices=[("composite", "Composite"), ("pnl", "PnL"), ("rating", "Rating")],
                        max_length=10,
                    ),
                ),
                (
                    "slice",
                    models.CharField(
                        choices=[
                            ("24h", "24 hours"),
                            ("7d", "7 days"),
                            ("season", "Season"),
                            ("all", "All time"),
                        ],
                        default="season",
                        max_length=6,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ranked", "Ranked"),
                            ("unranked", "Unranked"),
                            ("provisional", "Provisional"),
                            ("disqualified", "Disqualified"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "rank",
                    models.PositiveIntegerField(
                        blank=True, help_text="Tied bots share one.", null=True
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        help_text="Its row: the ranked first, then the rest."
                    ),
                ),
                (
                    "title",
                    models.CharField(
                        blank=True,
                        choices=[("apex-trader", "Apex Trader"), ("archon", "Archon")],
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.PositiveIntegerField(help_text="Trading days or matches so far."),
                ),
                ("needed", models.PositiveIntegerField(help_text="How many of them a rank takes.")),
                (
                    "reason",
                    models.CharField(
                        blank=True, help_text="Of its disqualification.", max_length=20
                    ),
                ),
                ("spark", models.JSONField(blank=True, default=list)),
                ("score", models.FloatField(blank=True, null=True)),
                ("total_return", models.FloatField(blank=True, null=True)),
                ("plain_sharpe", models.FloatField(blank=True, null=True)),
                ("drawdown", models.FloatField(blank=True, null=True)),
                ("win_rate", models.FloatField(blank=True, null=True)),
                ("luck_best", models.PositiveIntegerField(blank=True, null=True)),
                ("luck_worst", models.PositiveIntegerField(blank=True, null=True)),
                ("pnl", models.BigIntegerField(blank=True, null=True)),
                ("value", models.BigIntegerField(blank=True, null=True)),
                ("rating", models.FloatField(blank=True, null=True)),
                ("rd", models.FloatField(blank=True, null=True, verbose_name="RD")),
                ("volatility", models.FloatField(blank=True, null=True)),
                (
                    "change",
                    models.FloatField(blank=True, help_text="In the last rated day.", null=True),
                ),
                (
                    "division",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("initiate", "Initiate"),
                            ("auxiliary", "Auxiliary"),
                            ("hoplite", "Hoplite"),
                            ("centurion", "Centurion"),
                            ("sovereign", "Sovereign"),
                            ("archon", "Archon"),
                        ],
                        max_length=10,
                    ),
                ),
                ("wins", models.PositiveIntegerField(blank=True, null=True)),
                ("draws", models.PositiveIntegerField(blank=True, null=True)),
                ("losses", models.PositiveIntegerField(blank=True, null=True)),
                ("detail", models.JSONField(blank=True, default=dict)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="submissions.entry",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="ratings.revision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="arena.run",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "trade",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="match",
                        serialize=False,
                        to="arena.trade",
                    ),
                ),
                ("ts", models.BigIntegerField()),
                (
                    "edge",
                    models.FloatField(
                        blank=True, help_text="For display; judged exactly.", null=True
                    ),
                ),
                (
                    "score",
                    models.FloatField(
                        blank=True,
                        help_text="Empty if it does not count: no mid, dust or voided.",
                        null=True,
                    ),
                ),
                ("pending", models.BooleanField(help_text="The ratings do not reflect it yet.")),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="submissions.entry",
                    ),
                ),
                (
                    "opponent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="submissions.entry",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="matches",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "matches",
                "indexes": [
                    models.Index(fields=["season", "ts"], name="match_by_time"),
                    models.Index(
                        condition=models.Q(("pending", True)),
                        fields=["season"],
                        name="match_pending",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("score", None), ("score__in", [0, 0.5, 1]), _connector="OR"
                        ),
                        name="match_is_won_drawn_or_lost",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="RatingDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rating", models.FloatField()),
                ("rd", models.FloatField(verbose_name="RD")),
                ("volatility", models.FloatField()),
                ("day", models.IntegerField()),
                ("change", models.FloatField()),
                ("matches", models.PositiveIntegerField(help_text="On that day.")),
                (
                    "entry",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rating_days",
                        to="submissions.entry",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rating_days",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "ordering": ["day"],
                "indexes": [models.Index(fields=["season", "day"], name="rating_by_day")],
                "constraints": [
                    models.UniqueConstraint(fields=("entry", "day"), name="rated_once_a_day")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("season", "number"), name="revision_once"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("locked_at", None)),
                fields=("season",),
                name="one_revision_is_open",
            ),
        ),
        migrations.AddConstraint(
            model_name="highlight",
            constraint=models.UniqueConstraint(fields=("revision", "kind"), name="highlight_once"),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.UniqueConstraint(fields=("entry", "kind"), name="award_once"),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(
                fields=("revision", "board", "slice", "entry"), name="standing_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("rank__isnull", False), ("status", "ranked")),
                    models.Q(
                        models.Q(("status", "ranked"), _negated=True), ("rank", None), ("title", "")
                    ),
                    _connector="OR",
                ),
                name="only_the_ranked_have_ranks",
            ),
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("seasons", "0001_initial"),
        ("submissions", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexerBudget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "paid_until",
                    models.DateTimeField(
                        help_text="When the daily rate will have covered all use."
                    ),
                ),
                ("stopped_until", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SpentFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=120)),
                ("spent_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Asset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("network", models.CharField(max_length=10)),
                ("asset_id", models.BigIntegerField()),
                ("unit", models.CharField(blank=True, max_length=8)),
                ("decimals", models.PositiveSmallIntegerField()),
                ("creator", models.CharField(blank=True, max_length=58)),
                ("reserve", models.CharField(blank=True, max_length=58)),
                (
                    "searched_at",
                    models.DateTimeField(
                        help_text="When its pools were last looked for.", null=True
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("network", "asset_id"), name="asset_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="AwardToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("award", models.BigIntegerField(help_text="The award's id.")),
                ("network", models.CharField(max_length=10)),
                ("issuer", models.CharField(max_length=58)),
                ("creation", models.TextField(help_text="The signed transaction.")),
                ("asset_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "holder",
                    models.CharField(
                        blank=True, help_text="Set once it is delivered.", max_length=58
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("award", "network"), name="award_minted_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Challenge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("nonce", models.CharField(max_length=32, unique=True)),
                ("address", models.CharField(max_length=58)),
                ("message", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("used_at", models.DateTimeField(blank=True, null=True)),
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
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ledger",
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
                ("round", models.BigIntegerField()),
                ("ts", models.BigIntegerField(help_text="That round's time.")),
                (
                    "reserves",
                    models.JSONField(default=dict, help_text="Of the pools in use, at that round."),
                ),
                ("advanced_at", models.DateTimeField(blank=True, null=True)),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why the last attempt stopped."),
                ),
                ("finished", models.BooleanField(default=False)),
                (
                    "season",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("network", models.CharField(max_length=10)),
                ("address", models.CharField(max_length=58)),
                ("dex", models.CharField(max_length=12)),
                ("app", models.BigIntegerField()),
                ("asset_a", models.BigIntegerField()),
                ("asset_b", models.BigIntegerField()),
                ("token", models.BigIntegerField(help_text="Its LP token.")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("network", "address"), name="pool_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Tape",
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
                (
                    "phase",
                    models.CharField(
                        choices=[("shakedown", "Shakedown"), ("live", "Live")],
                        default="live",
                        max_length=12,
                    ),
                ),
                ("first_ts", models.BigIntegerField()),
                (
                    "last_ts",
                    models.BigIntegerField(help_text="The last second that it has or will have."),
                ),
                (
                    "sealed_ts",
                    models.BigIntegerField(
                        help_text="Runs may read up to and including this second."
                    ),
                ),
                (
                    "sha256",
                    models.CharField(
                        blank=True, help_text="Of its content, once complete.", max_length=64
                    ),
                ),
                ("day_hashes", models.JSONField(blank=True, default=dict)),
                (
                    "file",
                    models.CharField(
                        blank=True, help_text="The download, once complete.", max_length=120
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "heard_at",
                    models.DateTimeField(
                        blank=True, help_text="When the feed was last alive.", null=True
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tapes",
                        to="seasons.season",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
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
                (
                    "counts",
                    models.BooleanField(
                        default=False, help_text="It is the entry's result on the boards."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("finished", "Finished"),
                            ("disqualified", "Disqualified"),
                            ("replaced", "Replaced"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=14,
                    ),
                ),
                (
                    "desk",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="An arena's runs with one tape and desk move together.",
                        null=True,
                    ),
                ),
                ("seed", models.BigIntegerField(editable=False)),
                ("created_at", models.DateTimeField()),
                ("advanced_at", models.DateTimeField(blank=True, null=True)),
                ("reached_ts", models.BigIntegerField(blank=True, null=True)),
                ("journal_hash", models.CharField(blank=True, max_length=64)),
                ("journal_size", models.BigIntegerField(default=0)),
                (
                    "failure",
                    models.TextField(
                        blank=True, help_text="Our own fault that holds it up, if any."
                    ),
                ),
                ("cpu", models.CharField(blank=True, max_length=120, verbose_name="CPU")),
                (
                    "cpu_seconds",
                    models.FloatField(
                        default=0, help_text="What a replay would cost.", verbose_name="CPU seconds"
                    ),
                ),
                (
                    "build_cpu_seconds",
                    models.FloatField(
                        default=0,
                        help_text="What a recovery would cost.",
                        verbose_name="CPU seconds since built",
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=20)),
                ("problems", models.JSONField(blank=True, default=list)),
                (
                    "built_ts",
                    models.BigIntegerField(
                        blank=True, help_text="When its bot was built.", null=True
                    ),
                ),
                ("tick_interval", models.PositiveIntegerField(blank=True, null=True)),
                ("calls", models.BigIntegerField(default=0)),
                ("lost", models.BigIntegerField(default=0)),
                (
                    "lost_allowed",
                    models.BigIntegerField(default=0, help_text="One more lost call disqualifies."),
                ),
                ("fills", models.BigIntegerField(default=0)),
                (
                    "rejections",
                    models.JSONField(blank=True, default=dict, help_text="Code to count."),
                ),
                ("cash", models.BigIntegerField(default=0)),
                ("equity", models.BigIntegerField(default=0)),
                ("fees", models.BigIntegerField(default=0)),
                ("closes", models.JSONField(blank=True, default=list)),
                ("trading_days", models.PositiveIntegerField(default=0)),
                (
                    "log",
                    models.TextField(
                        blank=True, help_text="What the bot printed. Private to its team."
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="submissions.entry",
                    ),
                ),
                (
                    "stopped_by",
                    models.ForeignKey(
                        blank=True,
                        help_text="The run resumes if this is lifted.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="submissions.disqualification",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="submissions.version",
                    ),
                ),
                (
                    "tape",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="arena.tape",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Frames",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_ts", models.BigIntegerField()),
                ("last_ts", models.BigIntegerField()),
                ("size", models.PositiveBigIntegerField(help_text="In bytes.")),
                ("file", models.CharField(max_length=120)),
                (
                    "tape",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="frames",
                        to="arena.tape",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "frames",
                "ordering": ["first_ts"],
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_ts", models.BigIntegerField()),
                ("last_ts", models.BigIntegerField()),
                ("rows", models.PositiveIntegerField()),
                ("file", models.CharField(max_length=120)),
                (
                    "tape",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="arena.tape",
                    ),
                ),
            ],
            options={
                "ordering": ["first_ts"],
            },
        ),
        migrations.CreateModel(
            name="Trade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_key", models.CharField(max_length=160)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("book", "Book"),
                            ("peer", "Peer"),
                            ("swap", "DEX swap"),
                            ("liquidity", "Liquidity change"),
                        ],
                        max_length=10,
                    ),
                ),
                ("ts", models.BigIntegerField()),
                ("gave", models.JSONField(default=list)),
                ("got", models.JSONField(default=list)),
                ("gave_value", models.TextField(blank=True)),
                ("got_value", models.TextField(blank=True)),
                ("market_id", models.CharField(blank=True, max_length=200)),
                ("side", models.CharField(blank=True, max_length=4)),
                ("outcome", models.CharField(blank=True, max_length=3)),
                ("size", models.BigIntegerField(default=0)),
                ("price", models.BigIntegerField(default=0)),
                ("fee", models.BigIntegerField(default=0)),
                ("role", models.CharField(blank=True, max_length=5)),
                ("message", models.CharField(blank=True, max_length=280)),
                ("message_hidden", models.BooleanField(default=False)),
                ("voided_at", models.DateTimeField(blank=True, null=True)),
                ("void_reason", models.TextField(blank=True)),
                (
                    "counterparty",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="submissions.entry",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trades",
                        to="submissions.entry",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trades",
                        to="arena.run",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trades",
                        to="seasons.season",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Valuation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ts", models.BigIntegerField()),
                ("value", models.BigIntegerField()),
                (
                    "entry",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="valuations",
                        to="submissions.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wallet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("opening_round", models.BigIntegerField()),
                ("opening_ts", models.BigIntegerField()),
                ("opening_holdings", models.JSONField()),
                ("signer", models.CharField(max_length=58)),
                ("signature", models.CharField(max_length=88)),
                ("reconciled_at", models.DateTimeField()),
                (
                    "challenge",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="arena.challenge",
                    ),
                ),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="wallet",
                        to="submissions.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TransactionGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=52)),
                ("round", models.BigIntegerField()),
                ("ts", models.BigIntegerField()),
                ("kind", models.CharField(max_length=10)),
                ("transactions", models.TextField()),
                (
                    "pact_pools",
                    models.JSONField(default=list, help_text="The applications taken as Pact's."),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="groups",
                        to="arena.wallet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mismatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round", models.BigIntegerField()),
                (
                    "difference",
                    models.JSONField(help_text="Asset id to the chain's amount less the ledger's."),
                ),
                ("found_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("corrected_ts", models.BigIntegerField(blank=True, null=True)),
                (
                    "adopted_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="mismatches",
                        to="arena.wallet",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "mismatches",
            },
        ),
        migrations.CreateModel(
            name="Holding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asset_id", models.BigIntegerField()),
                ("amount", models.CharField(help_text="In base units.", max_length=24)),
                (
                    "value",
                    models.BigIntegerField(
                        help_text="In microALGO. Empty while unpriced.", null=True
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holdings",
                        to="arena.wallet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ChatLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ts", models.BigIntegerField()),
                ("text", models.CharField(max_length=280)),
                ("hidden", models.BooleanField(default=False)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="chat",
                        to="submissions.entry",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="chat",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["season", "ts"], name="chat_by_time")],
                "constraints": [
                    models.UniqueConstraint(fields=("entry", "ts"), name="chat_line_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Flow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_key", models.CharField(max_length=160)),
                ("ts", models.BigIntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("value", models.BigIntegerField()),
                ("legs", models.JSONField(default=list)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="submissions.entry",
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["entry", "ts"], name="flow_by_time")],
                "constraints": [
                    models.UniqueConstraint(fields=("season", "source_key"), name="flow_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Price",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asset_id", models.BigIntegerField()),
                ("from_ts", models.BigIntegerField()),
                (
                    "from_round",
                    models.BigIntegerField(help_text="Empty for a minute's mark.", null=True),
                ),
                (
                    "mid",
                    models.TextField(
                        blank=True, help_text="ALGO a unit, as a fraction. Empty: unpriced."
                    ),
                ),
                ("depth", models.BigIntegerField(default=0, help_text="The microALGO behind it.")),
                ("source", models.CharField(blank=True, max_length=100)),
                (
                    "round",
                    models.BigIntegerField(default=0, help_text="When the source last set it."),
                ),
                ("ts", models.BigIntegerField(default=0)),
                (
                    "jumped",
                    models.BooleanField(
                        default=False, help_text="It doubled or halved in one step."
                    ),
                ),
                ("latest", models.BooleanField(default=False)),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="prices",
                        to="seasons.season",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["season", "asset_id", "id"], name="price_by_asset")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("latest", True)),
                        fields=("season", "asset_id"),
                        name="one_latest_price",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "start",
                    models.BigIntegerField(
                        default=0, help_text="Its first byte's place in the journal."
                    ),
                ),
                ("last_ts", models.BigIntegerField()),
                (
                    "merged",
                    models.BooleanField(
                        default=False, help_text="Compaction has finished with it."
                    ),
                ),
                ("file", models.CharField(max_length=120)),
                (
                    "journal_hash",
                    models.CharField(help_text="The chain's head after it.", max_length=64),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="segments",
                        to="arena.run",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "indexes": [
                    models.Index(
                        condition=models.Q(("merged", False)),
                        fields=["last_ts"],
                        name="segment_loose",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("run", "number"), name="segment_once"),
                    models.UniqueConstraint(fields=("run", "start"), name="segment_starts_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ShakedownReplay",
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
                ("last_ts", models.BigIntegerField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("reason", models.CharField(blank=True, max_length=20)),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Where it differed, if it did."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="shakedown_replays",
                        to="arena.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "last_ts"), name="shakedown_replay_once")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="tape",
            constraint=models.UniqueConstraint(fields=("season", "phase"), name="tape_per_stage"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("version", "tape"), name="run_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("counts", True)), fields=("entry",), name="one_run_counts"
            ),
        ),
        migrations.AddConstraint(
            model_name="frames",
            constraint=models.UniqueConstraint(fields=("tape", "first_ts"), name="frames_once"),
        ),
        migrations.AddConstraint(
            model_name="chunk",
            constraint=models.UniqueConstraint(fields=("tape", "first_ts"), name="chunk_once"),
        ),
        migrations.AddIndex(
            model_name="trade",
            index=models.Index(fields=["season", "kind", "ts"], name="trade_by_time"),
        ),
        migrations.AddConstraint(
            model_name="trade",
            constraint=models.UniqueConstraint(fields=("season", "source_key"), name="trade_once"),
        ),
        migrations.AddConstraint(
            model_name="trade",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("counterparty__isnull", False), ("kind", "peer")),
                    models.Q(models.Q(("kind", "peer"), _negated=True), ("counterparty", None)),
                    _connector="OR",
                ),
                name="peer_trade_has_two_bots",
            ),
        ),
        migrations.AddConstraint(
            model_name="valuation",
            constraint=models.UniqueConstraint(fields=("entry", "ts"), name="valuation_once"),
        ),
        migrations.AddConstraint(
            model_name="transactiongroup",
            constraint=models.UniqueConstraint(fields=("wallet", "key"), name="group_once"),
        ),
        migrations.AddConstraint(
            model_name="mismatch",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)),
                fields=("wallet",),
                name="one_open_mismatch",
            ),
        ),
        migrations.AddConstraint(
            model_name="holding",
            constraint=models.UniqueConstraint(fields=("wallet", "asset_id"), name="holding_once"),
        ),
    ]

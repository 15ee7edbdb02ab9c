import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0005_checkpoints_and_desk_logs"),
        ("site", "0004_run_chart"),
    ]

    operations = [
        migrations.CreateModel(
            name="Deployment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("store_mark", models.UUIDField(default=uuid.uuid4)),
                (
                    "up_at",
                    models.DateTimeField(
                        help_text="When the site could last take uploads.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RequestCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("caller", models.CharField(max_length=100)),
                ("minute", models.BigIntegerField(help_text="Counted from 1970.")),
                ("count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("minute", "caller"), name="counted_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Download",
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
                        choices=[("fills", "Fills"), ("bundle", "Bundle")], max_length=6
                    ),
                ),
                (
                    "start",
                    models.BigIntegerField(
                        help_text="The first byte of the journal that it covers."
                    ),
                ),
                ("end", models.BigIntegerField()),
                ("etag", models.CharField(blank=True, max_length=64)),
                ("name", models.CharField(help_text="In the store.", max_length=120)),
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
                    models.UniqueConstraint(fields=("run", "kind", "start"), name="download_once")
                ],
            },
        ),
    ]

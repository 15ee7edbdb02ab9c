import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("seasons", "0002_market_facts"),
    ]

    operations = [
        migrations.CreateModel(
            name="UniverseChoice",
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
                        choices=[("shakedown", "Shakedown"), ("live", "Live")], max_length=12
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("season", "phase"), name="universe_choice_once")
                ],
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("arena", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RunSketch",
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
                ("data", models.JSONField()),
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
                "constraints": [models.UniqueConstraint(fields=("run", "day"), name="sketch_once")],
            },
        ),
    ]

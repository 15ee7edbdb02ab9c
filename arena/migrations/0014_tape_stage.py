"""The field is renamed, and its column is not."""

from django.db import migrations, models

STAGES = [("feedback", "Feedback"), ("shakedown", "Shakedown"), ("live", "Live")]


class Migration(migrations.Migration):
    dependencies = [("arena", "0013_luck")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("tape", "tape_per_stage"),
                migrations.RenameField("tape", "phase", "stage"),
                migrations.AlterField(
                    "tape",
                    "stage",
                    models.CharField(
                        max_length=12, choices=STAGES, default="live", db_column="phase"
                    ),
                ),
                migrations.AddConstraint(
                    "tape",
                    models.UniqueConstraint(fields=("season", "stage"), name="tape_per_stage"),
                ),
            ]
        )
    ]

"""The field is renamed, and its column is not."""

from django.db import migrations, models

STAGES = [("feedback", "Feedback"), ("shakedown", "Shakedown"), ("live", "Live")]


class Migration(migrations.Migration):
    dependencies = [("seasons", "0008_calendar_revision")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("market", "market_once"),
                migrations.RemoveConstraint("market", "market_number_once"),
                migrations.RenameField("market", "phase", "stage"),
                migrations.AlterField(
                    "market",
                    "stage",
                    models.CharField(
                        max_length=12, choices=STAGES, default="live", db_column="phase"
                    ),
                ),
                migrations.AddConstraint(
                    "market",
                    models.UniqueConstraint(
                        fields=("season", "stage", "market_id"), name="market_once"
                    ),
                ),
                migrations.AddConstraint(
                    "market",
                    models.UniqueConstraint(
                        fields=("season", "stage", "number"), name="market_number_once"
                    ),
                ),
                migrations.RemoveConstraint("universechoice", "universe_choice_once"),
                migrations.RenameField("universechoice", "phase", "stage"),
                migrations.AlterField(
                    "universechoice",
                    "stage",
                    models.CharField(max_length=12, choices=STAGES, db_column="phase"),
                ),
                migrations.AddConstraint(
                    "universechoice",
                    models.UniqueConstraint(
                        fields=("season", "stage"), name="universe_choice_once"
                    ),
                ),
            ]
        )
    ]

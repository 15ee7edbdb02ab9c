import django.db.models.deletion
from django.db import migrations, models

STAGES = [("feedback", "Feedback"), ("shakedown", "Shakedown"), ("live", "Live")]


class Migration(migrations.Migration):
    dependencies = [("seasons", "0004_organising")]

    operations = [
        migrations.AddField(
            model_name="market",
            name="fee_rate",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="market",
            name="number",
            field=models.PositiveIntegerField(
                editable=False,
                help_text="Its place in its tape. With none, ids give the order.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="market",
            name="series",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="season",
            name="series",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Those whose markets join a live or forward tape.",
            ),
        ),
        migrations.AddField(
            model_name="admission",
            name="extended_until",
            field=models.DateTimeField(
                blank=True,
                help_text="Their own deadline, until they have an entry to hold it.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="paused_by_hand",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="The runs that were paused when it was cancelled.",
            ),
        ),
        migrations.CreateModel(
            name="CalendarRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("dates", models.TextField()),
                ("sequence", models.PositiveIntegerField(default=0)),
                (
                    "season",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="seasons.season",
                    ),
                ),
            ],
        ),
        # The field is renamed, and its column is not.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("market", "market_once"),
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
        ),
        migrations.AddConstraint(
            "market",
            models.UniqueConstraint(
                fields=("season", "stage", "number"), name="market_number_once"
            ),
        ),
    ]

from django.db import migrations, models

STAGES = [("feedback", "Feedback"), ("shakedown", "Shakedown"), ("live", "Live")]


class Migration(migrations.Migration):
    dependencies = [("arena", "0006_chain_offers")]

    operations = [
        migrations.AddField(
            model_name="tape",
            name="fixed_spread",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="A forward tape that began by quoting around the latest price alone.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="release",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The one that began it.",
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="unpaid",
            field=models.BigIntegerField(
                default=0,
                help_text="Equity in markets that ended and have not paid. Empty if it was not kept.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="unscored",
            field=models.BigIntegerField(
                default=0, help_text="Equity that was gained at the desk."
            ),
        ),
        migrations.AddField(
            model_name="tape",
            name="signal_names",
            field=models.JSONField(
                blank=True, default=list, help_text="The signals themselves are in the download."
            ),
        ),
        migrations.AddField(
            model_name="tape",
            name="step",
            field=models.PositiveIntegerField(
                default=1, help_text="The finest spacing of its prices, in seconds."
            ),
        ),
        migrations.AddField(
            model_name="tape",
            name="published_at",
            field=models.DateTimeField(
                blank=True,
                help_text="If it was set aside when public, since when it was.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="out_of_time_ts",
            field=models.BigIntegerField(
                blank=True, help_text="When its bot had used max_run_minutes, if it did.", null=True
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="luck_events",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="luck_t",
            field=models.FloatField(blank=True, help_text="Empty if it was not kept.", null=True),
        ),
        # The field is renamed, and its column is not.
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
        ),
    ]

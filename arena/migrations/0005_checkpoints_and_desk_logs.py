import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0004_tallied_trades"),
    ]

    operations = [
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ts", models.BigIntegerField()),
                (
                    "journal_size",
                    models.BigIntegerField(help_text="A recovery reads the journal from here."),
                ),
                (
                    "built_ts",
                    models.BigIntegerField(
                        help_text="When the bot then running was built.", null=True
                    ),
                ),
                (
                    "cpu_seconds",
                    models.FloatField(
                        help_text="The run's, at that second.", verbose_name="CPU seconds"
                    ),
                ),
                ("file", models.CharField(max_length=120)),
                ("size", models.BigIntegerField()),
                ("has_bot", models.BooleanField()),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why the bot is not in it. Private."),
                ),
                (
                    "ended_bot",
                    models.BooleanField(
                        default=False,
                        help_text="Saving this build once ended its process, so it is not tried.",
                    ),
                ),
            ],
            options={
                "ordering": ["-ts"],
            },
        ),
        migrations.CreateModel(
            name="DeskLog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("desk", models.PositiveIntegerField()),
                ("size", models.BigIntegerField(default=0)),
                ("head", models.CharField(blank=True, max_length=64)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="plots",
            field=models.JSONField(
                blank=True, default=dict, help_text="What the bot plotted. Private."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="rejection_examples",
            field=models.JSONField(
                blank=True, default=dict, help_text="Code to its first message."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="restores",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The seconds of the checkpoints that it went on from.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="waited_seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="run",
            name="waited_seconds",
            field=models.FloatField(
                default=0,
                help_text="Waiting that a replay cannot skip. Empty if the run began before it was kept.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="segment",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="segments",
                to="arena.run",
            ),
        ),
        migrations.AddField(
            model_name="checkpoint",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="checkpoints",
                to="arena.run",
            ),
        ),
        migrations.AddField(
            model_name="desklog",
            name="tape",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="desk_logs",
                to="arena.tape",
            ),
        ),
        migrations.AddField(
            model_name="segment",
            name="desk_log",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="segments",
                to="arena.desklog",
            ),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(
                fields=("desk_log", "start"), name="desk_segment_starts_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.CheckConstraint(
                condition=models.Q(("run", None), ("desk_log", None), _connector="XOR"),
                name="segment_has_one_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="checkpoint",
            constraint=models.UniqueConstraint(fields=("run", "ts"), name="checkpoint_once"),
        ),
        migrations.AddConstraint(
            model_name="desklog",
            constraint=models.UniqueConstraint(fields=("tape", "desk"), name="desk_log_once"),
        ),
    ]

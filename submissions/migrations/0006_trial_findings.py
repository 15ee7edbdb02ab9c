import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("submissions", "0005_entry_class")]

    operations = [
        migrations.RemoveField(model_name="version", name="careful"),
        migrations.AddField(
            model_name="version",
            name="mostly_invalid",
            field=models.BooleanField(
                default=False,
                help_text="Most of its trial's orders were rejected as its own mistakes.",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="placed_orders",
            field=models.BooleanField(help_text="In its trial. Empty if not known.", null=True),
        ),
        migrations.AlterField(
            model_name="token",
            name="scope",
            field=models.CharField(
                choices=[("builder", "Builder"), ("maintainer", "Maintainer")],
                default="builder",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="held_until",
            field=models.DateTimeField(
                blank=True,
                help_text="If held, it can be confirmed until then or the deadline.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="projected_seconds",
            field=models.FloatField(
                blank=True,
                help_text="How long its trial expects its run on the tape to take.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="bot",
            field=models.ForeignKey(
                blank=True,
                help_text="That it names.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="submissions.bot",
            ),
        ),
    ]

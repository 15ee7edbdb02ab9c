from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0005_entry_class"),
    ]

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
    ]

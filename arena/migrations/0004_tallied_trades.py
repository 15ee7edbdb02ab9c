from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0003_pending_tape"),
    ]

    operations = [
        migrations.AddField(
            model_name="trade",
            name="tallied",
            field=models.BooleanField(db_default=False, help_text="The boards have read it."),
        ),
        migrations.AlterField(
            model_name="tape",
            name="phase",
            field=models.CharField(
                choices=[("feedback", "Feedback"), ("shakedown", "Shakedown"), ("live", "Live")],
                default="live",
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="trade",
            index=models.Index(
                condition=models.Q(("counterparty__isnull", False), ("tallied", False)),
                fields=["season", "kind"],
                name="trade_untallied",
            ),
        ),
        migrations.AddIndex(
            model_name="trade",
            index=models.Index(
                condition=models.Q(("voided_at__isnull", False)),
                fields=["season", "kind"],
                name="trade_voided",
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0007_tape_fixed_spread"),
    ]

    operations = [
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
    ]

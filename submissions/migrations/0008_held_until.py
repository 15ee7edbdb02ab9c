from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0007_no_unscoped_tokens"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="held_until",
            field=models.DateTimeField(
                blank=True,
                help_text="If held, it can be confirmed until then or the deadline.",
                null=True,
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0006_market_charts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Upgrade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("release", models.CharField(max_length=40)),
                (
                    "fingerprint",
                    models.CharField(help_text="Of the code that bots meet.", max_length=64),
                ),
                ("made_at", models.DateTimeField()),
            ],
        ),
    ]

from django.db import migrations, models
from django.db.models import F


def keep_quoting_of_begun_tapes(apps, schema_editor):
    tapes = apps.get_model("arena", "Tape").objects
    tapes.filter(season__forward=True, phase="live", sealed_ts__gte=F("first_ts")).update(
        fixed_spread=True
    )


class Migration(migrations.Migration):
    dependencies = [("arena", "0006_chain_offers"), ("seasons", "0004_organising")]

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
        migrations.RunPython(keep_quoting_of_begun_tapes, migrations.RunPython.noop),
    ]

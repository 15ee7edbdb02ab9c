from django.db import migrations
from django.db.models import F


def keep_quoting_of_begun_tapes(apps, schema_editor):
    tapes = apps.get_model("arena", "Tape").objects
    tapes.filter(season__forward=True, stage="live", sealed_ts__gte=F("first_ts")).update(
        fixed_spread=True
    )


def fill_in_runs(apps, schema_editor):
    """An earlier run did not keep either figure, but a finished one's last close gives one."""
    runs = apps.get_model("arena", "Run").objects
    runs.exclude(reached_ts=None).update(unpaid=None)
    at_desk = runs.filter(status="finished").exclude(desk=None)
    for pk, equity, closes in list(at_desk.values_list("pk", "equity", "closes")):
        if closes and equity > closes[-1]:
            runs.filter(pk=pk).update(unscored=equity - closes[-1])


class Migration(migrations.Migration):
    dependencies = [("arena", "0007_rolling_tapes_and_luck"), ("seasons", "0004_organising")]

    operations = [
        migrations.RunPython(keep_quoting_of_begun_tapes, migrations.RunPython.noop),
        migrations.RunPython(fill_in_runs, migrations.RunPython.noop),
    ]

from django.db import migrations, models


def fill_in(apps, schema_editor):
    """An earlier run did not keep either figure, but a finished one's last close gives one."""
    runs = apps.get_model("arena", "Run").objects
    runs.exclude(reached_ts=None).update(unpaid=None)
    at_desk = runs.filter(status="finished").exclude(desk=None)
    for pk, equity, closes in list(at_desk.values_list("pk", "equity", "closes")):
        if closes and equity > closes[-1]:
            runs.filter(pk=pk).update(unscored=equity - closes[-1])


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0008_run_release"),
    ]

    operations = [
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
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]

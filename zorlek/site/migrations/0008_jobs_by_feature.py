"""Stored schedules and queued tasks name their functions by dotted path, and these have moved."""

from django.core import signing
from django.db import migrations
from django_q.conf import Conf
from django_q.signing import PickleSerializer

MOVED = {
    "ratings.jobs.lock_practice_seasons": "zorlek.site.jobs.dispatch.lock_practice",
    "zorlek.site.markets.prices.refresh_prices": "zorlek.site.prices.refresh_prices",
    "zorlek.site.pages.race.note_places": "zorlek.site.seasons.race.note_places",
}


def rename_functions(apps, schema_editor):
    for old, new in MOVED.items():
        apps.get_model("django_q", "Schedule").objects.filter(func=old).update(func=new)
    for queued in apps.get_model("django_q", "OrmQ").objects.iterator():
        signer = {"key": Conf.SECRET_KEY, "salt": Conf.PREFIX, "serializer": PickleSerializer}
        try:
            task = signing.loads(queued.payload, **signer)
        except signing.BadSignature:
            continue  # no cluster would run it either
        if isinstance(task["func"], str) and task["func"] in MOVED:
            queued.payload = signing.dumps(task | {"func": MOVED[task["func"]]}, **signer)
            queued.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("site", "0007_editor_upgrades_and_charts")]

    operations = [migrations.RunPython(rename_functions, migrations.RunPython.noop)]

"""Stored schedules and queued tasks name their functions by dotted path, and these have moved."""

from django.core import signing
from django.db import migrations
from django_q.conf import Conf
from django_q.signing import PickleSerializer

MOVED = {
    "arena.polymarket.jobs.prepare_feeds": "arena.feeds.jobs.prepare_feeds",
    "submissions.mail.send_mail": "submissions.notices.send_mail",
    "arena.runs.compaction.compact_journals": "arena.runs.journals.compact_journals",
    "arena.runs.thinning.thin_valuations": "arena.runs.valuations.thin_valuations",
    "zorlek.site.runs.sketching.sketch_runs": "zorlek.site.runs.chart_cache.refresh_charts",
    "arena.tapes.compaction.compact_tapes": "arena.tape_store.compaction.compact_tapes",
    "arena.screening.screen_runs": "arena.runs.screening.screen_runs",
    "zorlek.site.jobs.tidying.tidy_up": "zorlek.site.jobs.timetable.tidy_up",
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
    dependencies = [("site", "0002_cache_table"), ("django_q", "0018_task_success_index")]

    operations = [migrations.RunPython(rename_functions, migrations.RunPython.noop)]

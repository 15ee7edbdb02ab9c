"""Does all the work left in the site that badfa93 backed up, in one process to save CPU.

`test_f563b02_site.py` has the same done by `zorlek serve`.
"""

import os
import sys
from datetime import UTC, datetime
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "zorlek.settings"
django.setup()

from django.test import Client  # noqa: E402
from django.utils.module_loading import import_string  # noqa: E402
from django_q.models import OrmQ  # noqa: E402

from arena.feeds.forward import grow_tapes  # noqa: E402
from arena.models import Run  # noqa: E402
from arena.runs.execution.recorded import run_next  # noqa: E402
from tests.arena.runs.support import play  # noqa: E402
from tests.support.polymarket_history import History  # noqa: E402

AFTER_FORWARD_CLOSE = datetime(2026, 3, 4, 13, tzinfo=UTC)


def spiky_price(ts):
    hour = ts // 3600
    return 0.4 + hour % 5 / 100 + 0.15 * (hour % 7 == 0)


def main(bundles):
    for task in OrmQ.objects.order_by("pk"):
        import_string(task.func())(*task.args())
    with History(int(AFTER_FORWARD_CLOSE.timestamp())) as venue:
        os.environ.update(venue.environment)
        venue.add("rain", spiky_price, event="weather", volume1wk=1000, endDate="2999-01-01")
        grow_tapes(AFTER_FORWARD_CLOSE)
    while run_next():
        pass
    runs = Run.objects.filter(entry__season__cancelled_at=None).order_by("pk")
    while run := runs.filter(status="running", entry__season__feed="live").first():
        play(run)
    for run in runs:
        response = Client(headers={"host": "127.0.0.1"}).get(f"/runs/{run.pk}/bundle.zip")
        (bundles / f"{run.entry.bot.slug}.zip").write_bytes(response.getvalue())


main(Path(sys.argv[1]))

from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand
from django.db import connection
from django.utils import timezone

from zorlek.site.jobs import timetable
from zorlek.site.operations.store_mark import mark_new_store

LOCK = int.from_bytes(b"zorlek")


class Command(BaseCommand):
    help = "Bring the database, the store's mark and the timetable up to date."

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor == "postgresql":
            # Lock, so that machines migrate one at a time. Closing the connection unlocks.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        try:
            call_command("migrate", verbosity=0, interactive=False)
            mark_new_store()
            timetable.install(timezone.now())
            timetable.skip_missed_turns(timezone.now())
        finally:
            connection.close()

import os
import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from arena.runs.host.service import Host


class Command(BaseCommand):
    help = "Hold live bots in their sandboxes, and keep them up with the sealed tape."
    requires_system_checks = []  # they import the whole site, which a host does not need

    def handle(self, *args: Any, **options: Any) -> None:
        connection_created.connect(_limit_idle_transactions)
        stopping = threading.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: stopping.set())
        Host().run(stopping)
        # An ordinary exit would wait for a bot that is still thinking. Sandboxes end with us.
        os._exit(0)


def _limit_idle_transactions(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A host that freezes halfway through a commit must lose its locks with its leases."""
    if connection.vendor == "postgresql":
        limit = f"{settings.RUN_LEASE.total_seconds():.0f}s"
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT set_config('idle_in_transaction_session_timeout', %s, false)", [limit]
            )

import os
import signal
import threading
from typing import Any

from django.core.management.base import BaseCommand

from arena.runs.host import Host


class Command(BaseCommand):
    help = "Hold live bots in their sandboxes, and keep them up with the sealed tape."

    def handle(self, *args: Any, **options: Any) -> None:
        stopping = threading.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: stopping.set())
        Host().run(stopping)
        # An ordinary exit would wait for a bot that is still thinking. Sandboxes end with us.
        os._exit(0)

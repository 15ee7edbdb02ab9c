import signal
from threading import Event
from typing import Any

from django.core.management.base import BaseCommand

from arena.feeds.service import record_feeds


class Command(BaseCommand):
    help = "Record the tapes of live seasons from Polymarket, until SIGINT or SIGTERM."
    requires_system_checks = []  # every second before it connects is a second without quotes

    def handle(self, *arguments: Any, **options: Any) -> None:
        stop = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        record_feeds(stop)

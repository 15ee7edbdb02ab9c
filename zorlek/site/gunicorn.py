"""gunicorn's configuration: each worker records a heartbeat, from which outages are found."""

import logging
import threading
import time
from typing import Any

from django.db import Error, connections
from django.utils import timezone

from zorlek.lib.errors import PlatformError

logger = logging.getLogger(__name__)


def post_worker_init(worker: Any) -> None:
    # gunicorn reads this file before Django is set up.
    from zorlek.site.operations import outages  # noqa: PLC0415

    def record_heartbeat() -> None:
        try:
            outages.record_heartbeat(timezone.now())
        except (Error, PlatformError) as error:
            logger.warning("The site cannot take uploads: %s", error)
        finally:
            connections.close_all()

    def keep_beating() -> None:
        while True:
            time.sleep(outages.HEARTBEAT_EVERY.total_seconds())
            record_heartbeat()

    # Before the first request, so that nobody is refused by a deadline that is about to move.
    record_heartbeat()
    threading.Thread(target=keep_beating, name="site-up", daemon=True).start()

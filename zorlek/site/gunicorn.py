"""gunicorn's configuration: each worker keeps noting that the site is up."""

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

    def note_up() -> None:
        try:
            outages.note_up(timezone.now())
        except (Error, PlatformError) as error:
            logger.warning("The site cannot take uploads: %s", error)
        finally:
            connections.close_all()

    def keep_noting() -> None:
        while True:
            time.sleep(outages.NOTE_EVERY.total_seconds())
            note_up()

    note_up()  # before the first request, so that nobody meets a deadline that is about to move
    threading.Thread(target=keep_noting, name="site-up", daemon=True).start()

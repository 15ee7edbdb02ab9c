"""Keeping leases alive through long work. Leases always go by the real clock."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connections
from django.utils import timezone

from zorlek.lib.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)


@contextmanager
def kept(*leases: Lease) -> Iterator[None]:
    """Renew `leases` in the background. The holder learns of a lost one at its next write."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(settings.RUN_LEASE.total_seconds() / 3):
            try:
                for lease in leases:
                    with suppress(LeaseLost):
                        lease.renew(timezone.now())
            except Error as error:
                logger.warning("A lease could not be renewed: %s", error)
            finally:
                connections.close_all()

    keeper = threading.Thread(target=keep, name="lease keeper", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()

"""A django-q2 cluster that lives and dies as one.

The stock cluster replaces a killed worker, but an idle worker holds the task queue's lock, so its
replacement can wait for ever. This one ends instead, and the supervisor starts a new cluster.
Stopping needs no grace either, because every job may die halfway.

Whether each cluster is running, on any machine.
"""

import logging
import multiprocessing
import os
import signal
import time
import uuid
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.cache import cache
from django.db import DatabaseError, connections
from django.utils import timezone
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.scheduler import scheduler

from zorlek.site.supervisor import CLUSTERS, die_with_parent

logger = logging.getLogger(__name__)

CYCLE_S = 2

SILENCE = timedelta(seconds=60)


class ClusterGuard(Sentinel):
    def __init__(self) -> None:
        os.register_at_fork(after_in_child=lambda: die_with_parent(signal.SIGKILL))
        super().__init__(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4())

    def guard(self) -> None:
        while self._is_whole():
            # Every cycle and not twice a minute, so that a minute's job is never much later.
            scheduler(broker=self.broker)
            try:
                report_alive(Conf.CLUSTER_NAME, timezone.now())
            except DatabaseError as error:
                logger.warning("The database is not answering: %s", error)
                connections.close_all()
            time.sleep(CYCLE_S)
        logger.error("A process of the %s cluster died, so all of it ends.", Conf.CLUSTER_NAME)
        for child in multiprocessing.active_children():
            child.kill()

    def _is_whole(self) -> bool:
        for process in [*self.pool, self.monitor, self.pusher]:
            if process.exitcode == 0:  # recycled, timed out, or the database went away
                self.reincarnate(process)
            elif process.exitcode is not None:
                return False
        return True


class Cluster(NamedTuple):
    name: str
    alive: bool
    waiting: int


def report_alive(name: str, now: datetime) -> None:
    cache.set(f"cluster:{name}", now, timeout=None)


def clusters(now: datetime) -> list[Cluster]:
    seen = {name: cache.get(f"cluster:{name}") for name in CLUSTERS}
    return [
        Cluster(name, at is not None and now - at < SILENCE, OrmQ.objects.filter(key=name).count())
        for name, at in seen.items()
    ]

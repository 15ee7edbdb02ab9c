"""Runs a django-q2 cluster, and reports which clusters are alive.

django-q2 has no setting for two things, so ClusterGuard replaces its guard loop:

- The stock loop replaces a worker killed from outside. An idle worker holds the task queue's lock,
  so the replacement can wait for ever. Ours ends the cluster, and the supervisor restarts it.
- The stock loop looks at the schedules only every 30 seconds, which would make a minutely job late.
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
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.scheduler import scheduler

from zorlek.site.supervisor import CLUSTERS, die_with_parent

logger = logging.getLogger(__name__)

CYCLE_S = 2
DOWN_AFTER = timedelta(seconds=60)  # a cluster that has not reported for this long counts as down


class AtMostOnce(ORM):
    """A broker that deletes each task as it hands it out.

    Leases and the timetable bring back unfinished work within a minute. The broker's own retry
    would wait out the cluster's time limit, which for replays is months.
    """

    def dequeue(self) -> list[tuple[None, str]]:
        tasks = super().dequeue() or []
        for task_id, _ in tasks:
            self.delete(task_id)
        return [(None, payload) for _, payload in tasks]


class ClusterGuard(Sentinel):
    def __init__(self) -> None:
        os.register_at_fork(after_in_child=lambda: die_with_parent(signal.SIGKILL))
        super().__init__(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4())

    def guard(self) -> None:
        while self._check_processes():
            self._replace_stuck_workers()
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

    def _replace_stuck_workers(self) -> None:
        """Kill a worker that is past its `timeout`: one stuck in C code never sees its own alarm.

        A busy worker's timer holds the seconds that it has left, and the guard counts them down.
        """
        for worker in list(self.pool):
            with worker.timer.get_lock():
                if worker.timer.value > CYCLE_S:
                    worker.timer.value -= CYCLE_S
                elif worker.timer.value > 0:
                    worker.timer.value = 0  # django-q2's sign of a timeout
                    worker.kill()
                    worker.join(CYCLE_S)
                    self.reincarnate(worker)

    def _check_processes(self) -> bool:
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
    found = []
    for name in CLUSTERS:
        seen_at = cache.get(f"cluster:{name}")
        alive = seen_at is not None and now - seen_at < DOWN_AFTER
        found.append(Cluster(name, alive, OrmQ.objects.filter(key=name).count()))
    return found

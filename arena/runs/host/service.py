"""The host: the process that runs live bots. Any number may share a database and a store."""

import logging
import threading
import time
from contextlib import suppress

from django.conf import settings
from django.db import Error, connections
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs import queue
from arena.runs.claims import claim_group, release_group
from arena.runs.database import DatabaseThread
from arena.runs.host.follower import Follower
from arena.runs.host.tape_cache import TapeCache
from arena.sandbox.selftest import self_test
from arena.tape_store.chunks import StoredTape
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import LeaseLost

logger = logging.getLogger(__name__)

POLL_S = 0.2
LOOK_FOR_RUNS_S = 1
# Starting a few at a time bounds memory and lets hosts share the work. One that takes long to
# catch up stops counting, so that it holds no other back.
STARTING_AT_ONCE = 4
STARTING_S = 30
SANDBOX_RETRY_S = 60
STOPPING_S = 5


class Host:
    def __init__(self) -> None:
        self._followers: list[Follower] = []
        self._caches: dict[int, TapeCache] = {}
        self._database = DatabaseThread()
        self._claim_at = 0.0

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(POLL_S):
            try:
                self._poll()
            except Error as error:
                logger.warning("The database is not answering: %s", " ".join(str(error).split()))
                connections.close_all()
                # Other hosts could not renew either. Give them time before taking their runs.
                self._claim_at = time.monotonic() + settings.RUN_LEASE.total_seconds()
                stopping.wait(2)
        self._stop()

    def _poll(self) -> None:
        for follower in [f for f in self._followers if not f.is_alive()]:
            release_group(follower.claims, follower.failure)
            self._followers.remove(follower)
        wanted = {follower.tape_id for follower in self._followers}
        self._caches = {pk: cache for pk, cache in self._caches.items() if pk in wanted}
        sealed = dict(Tape.objects.filter(pk__in=wanted).values_list("pk", "sealed_ts"))
        for follower in self._followers:
            follower.tell_sealed(sealed[follower.tape_id])
            try:
                follower.heartbeat.beat(timezone.now())
            except LeaseLost:
                follower.dismiss()
        if time.monotonic() >= self._claim_at:
            self._claim()

    def _claim(self) -> None:
        lately = time.monotonic() - STARTING_S
        starting = sum(not f.caught_up and f.started_at > lately for f in self._followers)
        if starting >= STARTING_AT_ONCE:
            return
        ours = {claim.run.pk for follower in self._followers for claim in follower.claims}
        free = list(queue.live_runs(timezone.now()).exclude(pk__in=ours).only("tape", "desk"))
        if free and not self._sandbox_works(free):
            return
        desks = set()
        for run in free:
            if run.desk is None or (run.tape_id, run.desk) not in desks:
                desks.add((run.tape_id, run.desk))
                starting += self._take(run)
            if starting >= STARTING_AT_ONCE:
                return
        self._claim_at = time.monotonic() + LOOK_FOR_RUNS_S

    def _sandbox_works(self, waiting: list[Run]) -> bool:
        """Test the sandbox. If it fails, this host leaves the runs to other hosts."""
        try:
            self_test()
        except PlatformError as error:
            logger.error("This host runs no bot: %s", error)
            Run.objects.filter(pk__in=[run.pk for run in waiting]).update(failure=str(error))
            self._claim_at = time.monotonic() + SANDBOX_RETRY_S
            return False
        return True

    def _take(self, run: Run) -> bool:
        if run.tape_id not in self._caches:
            self._caches[run.tape_id] = TapeCache(StoredTape(run.tape))
        if claims := claim_group(run):
            follower = Follower(claims, self._caches[run.tape_id], self._database)
            follower.start()
            self._followers.append(follower)
        return bool(claims)

    def _stop(self) -> None:
        """Free the leases, so that another host need not wait for them to run out."""
        for follower in self._followers:
            follower.dismiss()
        with suppress(Error):
            for follower in self._followers:
                release_group(follower.claims)
        deadline = time.monotonic() + STOPPING_S
        for follower in self._followers:
            follower.join(max(0, deadline - time.monotonic()))
        self._database.close()

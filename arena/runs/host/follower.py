"""A thread that runs one group along a live tape. With a thread each, no group delays another."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from arena.models import Run
from arena.runs.claims import Claim, describe
from arena.runs.database import OUTAGES, DatabaseThread, Dismissed, retry_through_outage
from arena.runs.execution.group import RunGroup
from arena.runs.host.tape_cache import HostedTape, TapeCache
from zorlek.lib.leases import Heartbeat, LeaseLost

logger = logging.getLogger(__name__)

T = TypeVar("T")

# With no new tape, a pause or a disqualification is still noticed this soon.
LOOK_EVERY_S = 15


class Follower(threading.Thread):
    def __init__(self, claims: list[Claim], cache: TapeCache, database: DatabaseThread) -> None:
        super().__init__(name=f"run {claims[0].run.pk}", daemon=True)
        self.claims = claims
        self.heartbeat = Heartbeat(*(claim.lease for claim in claims))
        self.tape_id = claims[0].run.tape_id
        self.started_at = time.monotonic()
        self.caught_up = False
        self.failure = ""
        self._sealed_ts = claims[0].run.tape.sealed_ts
        self._cache, self._database = cache, database
        self._woken, self._dismissed = threading.Event(), threading.Event()
        self._outage = ""

    def tell_sealed(self, sealed_ts: int) -> None:
        if sealed_ts > self._sealed_ts:
            self._sealed_ts = sealed_ts
            self._woken.set()

    def dismiss(self) -> None:
        self._dismissed.set()
        self._woken.set()

    def run(self) -> None:
        try:
            # The bots at a desk run in parallel between its clearings.
            with ThreadPoolExecutor(len(self.claims), self.name) as threads:
                each = threads.map if len(self.claims) > 1 else map
                tape = HostedTape(self._cache, self._via_db)
                group = RunGroup(
                    self.claims, tape, via_db=self._via_db, via_store=self._wait_out, each=each
                )
                with group:
                    self._follow(group)
        except (Dismissed, LeaseLost) as why:
            logger.info("The host has left %s. %s", self.name, why)
        except Exception as error:
            logger.exception("The host failed at %s, which will be recovered.", self.name)
            self.failure = describe(error)

    def _follow(self, group: RunGroup) -> None:
        while True:
            self._woken.clear()
            group.step(self._sealed_ts)
            if group.reached_ts is None:
                return
            if group.reached_ts >= self._sealed_ts:
                self.caught_up = True
                self._woken.wait(LOOK_EVERY_S)

    def _via_db(self, work: Callable[[], T], /) -> T:
        return self._wait_out(partial(self._database, work))

    def _wait_out(self, work: Callable[[], T], /) -> T:
        result = retry_through_outage(work, self._dismissed, self._report)
        self._outage = ""
        return result

    def _report(self, error: Exception) -> None:
        """Show the outage on the group's runs. The next commit clears it."""
        failure = describe(error)
        if failure != self._outage:
            logger.warning("%s is waiting. %s", self.name.capitalize(), failure)
        self._outage = failure
        runs = Run.objects.filter(pk__in=[claim.run.pk for claim in self.claims])
        with suppress(*OUTAGES):
            self._database(lambda: runs.filter(status=Run.Status.RUNNING).update(failure=failure))

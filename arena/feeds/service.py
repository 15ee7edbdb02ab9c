"""The recorder's process: it takes unfinished tapes under leases and records each in a thread."""

import logging
import queue
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Event, Thread

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from arena.feeds import live_tapes
from arena.feeds.discovery import open_stream
from arena.feeds.recorder import record
from arena.feeds.row_builder import CapturedBlock
from arena.feeds.venue import Stream, current_venue
from arena.models import Tape
from arena.tape.block import Block
from arena.tape_store.chunks import StoredTape
from arena.tape_store.hashes import publish
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import RetryPolicy
from zorlek.lib.leases import Heartbeat, Lease, LeaseLost, claim

PAUSE = 1.0
GRACE_S = 10  # for a holder to renew a lease that ran out during a database outage
OUTAGES = (DatabaseError, PlatformError)

logger = logging.getLogger(__name__)


def record_feeds(stop: Event) -> None:
    term = timedelta(seconds=settings.FEED_LEASE_SECONDS)
    threads: dict[int, Thread] = {}
    looked_at = watching_since = time.monotonic()
    while not stop.is_set():
        threads = {pk: thread for pk, thread in threads.items() if thread.is_alive()}
        try:
            free = live_tapes.unfinished_tapes().exclude(pk__in=threads)
            found = list(free.values_list("pk", "lease_until"))
            if time.monotonic() - looked_at > term.total_seconds() / 2:
                watching_since = time.monotonic()
            looked_at = time.monotonic()
            for pk, lease_until in found:
                if lease_until and looked_at - watching_since < min(GRACE_S, term.total_seconds()):
                    continue
                if lease := claim(free, pk, timezone.now(), term):
                    threads[pk] = Thread(target=RecorderService(lease, stop).run, name=f"tape-{pk}")
                    threads[pk].start()
        except DatabaseError as error:
            logger.warning("The recorder cannot reach the database: %s", error)
            connection.close()
        stop.wait(PAUSE)
    for thread in threads.values():
        thread.join()


class RecorderService:
    """Holds one tape's lease and seals what its recorder hands over.

    The recorder has a thread of its own, so a failing database or store delays the tape and
    loses none of it.
    """

    def __init__(self, lease: Lease, stop: Event) -> None:
        self.lease, self.stop = lease, stop
        self.heartbeat = Heartbeat(lease, every=min(lease.term / 4, timedelta(seconds=5)))

    def run(self) -> None:
        try:
            try:
                tape = Tape.objects.get(pk=self.lease.pk)
                self._record(tape)
            finally:
                self.lease.release()
            tape.refresh_from_db()
            publish(tape)
        except LeaseLost:
            logger.warning("Tape %s has gone to another recorder.", self.lease.pk)
        except OUTAGES as error:
            logger.error("Tape %s is not being recorded: %s", self.lease.pk, error)
        finally:
            connection.close()

    def _record(self, tape: Tape) -> None:
        builder = live_tapes.resumed(tape, self._read(tape))
        series = live_tapes.series_of(tape.season)
        stream = open_stream(current_venue(), builder, tape.last_ts, series)
        unsealed: queue.SimpleQueue[CapturedBlock] = queue.SimpleQueue()
        halt = Event()

        def listen() -> None:
            for block in record(stream, builder, tape.last_ts, halt, settings.FEED_SEAL_SECONDS):
                unsealed.put(block)

        with ThreadPoolExecutor(1, f"feed-{tape.pk}") as executor:
            listening = executor.submit(listen)
            try:
                while not (listening.done() and unsealed.empty()):
                    if self.stop.is_set():
                        halt.set()
                    self._retry_write(partial(_renew, self.heartbeat.beat, stream.alive_at))
                    try:
                        block = unsealed.get(timeout=PAUSE / 4)
                    except queue.Empty:
                        continue
                    self._retry_write(partial(self._seal, block, stream))
                    # Renew at once, so that `heard_at` is as fresh as the tape.
                    self._retry_write(partial(_renew, self.heartbeat.renew, stream.alive_at))
            finally:
                halt.set()
        listening.result()

    def _seal(self, block: CapturedBlock, stream: Stream) -> None:
        # Renew at each attempt: while the store is down, only this recorder has those seconds.
        _renew(self.heartbeat.beat, stream.alive_at)
        live_tapes.seal_captured(self.lease, block)

    def _read(self, tape: Tape) -> Iterator[Block]:
        for block in StoredTape(tape).blocks():
            self.heartbeat.beat(timezone.now())
            yield block

    def _retry_write(self, write: Callable[[], None]) -> None:
        """Retry until it works or we stop. Another recorder takes over if the lease runs out."""

        def attempt() -> None:
            try:
                write()
            except OUTAGES as error:
                logger.warning("Tape %s cannot be written yet: %s", self.lease.pk, error)
                connection.close()
                raise

        def pause(seconds: float) -> None:
            if self.stop.wait(seconds):
                raise PlatformError("The recorder was stopped before it could write.")

        RetryPolicy(None, PAUSE, PAUSE, pause, retry_on=OUTAGES).call(attempt)


def _renew(renew: Callable[..., None], alive_at: float | None) -> None:
    heard = {"heard_at": datetime.fromtimestamp(alive_at, UTC)} if alive_at else {}
    renew(timezone.now(), **heard)

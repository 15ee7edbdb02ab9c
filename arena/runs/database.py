"""How a run group reaches the database and the store.

A worker has one group, which queries directly. A host has hundreds, more than PostgreSQL has
connections, so they share one database thread. They wait out an outage to keep their bots alive.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from django.db import InterfaceError, OperationalError, connections

from zorlek.lib.errors import PlatformError
from zorlek.lib.http import RetryPolicy

T = TypeVar("T")

OUTAGES = (OperationalError, InterfaceError, PlatformError)


class Runner(Protocol):
    def __call__(self, work: Callable[[], T], /) -> T:
        """Run `work`, a database or store operation that may be retried, and return its result."""


class Dismissed(Exception):
    """The group must stop now and discard its uncommitted work."""


def directly(work: Callable[[], T], /) -> T:
    return work()


class DatabaseThread:
    """Runs the queries of many groups on one thread, and so on one connection."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "database")

    def __call__(self, work: Callable[[], T], /) -> T:
        return self._thread.submit(_reconnecting, work).result()

    def close(self) -> None:
        self(connections.close_all)
        self._thread.shutdown()


def retry_through_outage(
    work: Callable[[], T], dismissed: threading.Event, on_outage: Callable[[Exception], None]
) -> T:
    """Retry `work` until the outage ends, or raise Dismissed once `dismissed` is set."""

    def attempt() -> T:
        if dismissed.is_set():
            raise Dismissed
        try:
            return work()
        except OUTAGES as error:
            on_outage(error)
            raise

    return RetryPolicy(None, longest_pause=10, sleep=dismissed.wait, retry_on=OUTAGES).call(attempt)


def _reconnecting(work: Callable[[], T]) -> T:
    try:
        return work()
    except (OperationalError, InterfaceError):
        connections.close_all()
        raise

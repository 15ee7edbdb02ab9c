"""How a run reaches the database and the store.

A worker has one group and asks directly. A host has hundreds, more than PostgreSQL has
connections, and each holds a live bot that an outage of ours should only pause.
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


class Ask(Protocol):
    def __call__(self, work: Callable[[], T], /) -> T:
        """Do `work`, which uses the database or the store and is safe to repeat."""


class Dismissed(Exception):
    """The group is to end here, without its uncommitted work."""


def directly(work: Callable[[], T], /) -> T:
    return work()


class DatabaseThread:
    """One thread, and so one connection, that does the work of many."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "clerk")

    def __call__(self, work: Callable[[], T], /) -> T:
        return self._thread.submit(_reconnecting, work).result()

    def close(self) -> None:
        self(connections.close_all)
        self._thread.shutdown()


def patiently(
    work: Callable[[], T], dismissed: threading.Event, on_outage: Callable[[Exception], None]
) -> T:
    """Repeat `work` for as long as an outage lasts."""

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

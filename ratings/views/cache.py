"""Boards kept in this process: a table for everyone, and a whole page for visitors."""

import hashlib
import threading
import time
from collections.abc import Callable

from django.core.cache import caches
from django.db import connection

TABLE_SECONDS = 120  # a refresh changes the stamp, so this only bounds how long a rename takes
PAGE_SECONDS = 5  # the page around it tells the time

Page = tuple[str, int]  # its HTML and its status

# After a refresh every board is stale at once. One thread redraws them while the rest serve.
_redrawing = threading.Lock()


def newest_stamp(slug: str) -> object:
    """In plain SQL, because the ORM would cost more than all the rest of a visitor's request."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT stamp FROM ratings_revision JOIN seasons_season AS season"
            " ON season.id = season_id WHERE slug = %s ORDER BY number DESC LIMIT 1",
            [slug],
        )
        return cursor.fetchone()


def kept(address: str, stamp: object, draw: Callable[[], Page]) -> Page:
    """The page for this stamp or, while another thread is redrawing, the one before."""
    cache, key = caches["local"], _key("page", address)
    last: tuple[object, float, Page | None] = cache.get(key, (None, 0, None))
    drawn_for, drawn_at, page = last
    if page and drawn_for == stamp and 0 <= time.time() - drawn_at < PAGE_SECONDS:
        return page
    turn = _redrawing.acquire(blocking=False)
    try:
        if turn or not page:
            page = draw()
            cache.set(key, (stamp, time.time(), page), TABLE_SECONDS)
    finally:
        if turn:
            _redrawing.release()
    return page


def kept_table(address: str, stamp: object, draw: Callable[[], str]) -> str | None:
    return caches["local"].get_or_set(_key(stamp, address), draw, TABLE_SECONDS)


def _key(kind: object, address: str) -> str:
    return f"{kind}:{hashlib.sha256(address.encode()).hexdigest()}"

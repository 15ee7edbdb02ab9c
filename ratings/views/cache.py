"""Per-process caches of boards: the table for everyone, the whole page for anonymous visitors."""

import hashlib
import threading
import time
from collections.abc import Callable

from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest

TABLE_SECONDS = 120  # a refresh changes the stamp, so this only bounds how long a rename takes
PAGE_SECONDS = 5  # short, because the page shows relative times

Page = tuple[str, int]  # its HTML and its status

# After a refresh every board is stale at once. One thread redraws them while the rest serve.
_redrawing = threading.Lock()


def is_personal(request: HttpRequest) -> bool:
    return request.user.is_authenticated or "messages" in request.COOKIES


def newest_stamp(slug: str) -> object:
    """A listed season's latest stamp. Plain SQL, as the ORM would dominate a cached request."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT stamp FROM ratings_revision JOIN seasons_season AS season"
            " ON season.id = season_id WHERE slug = %s AND NOT unlisted"
            " ORDER BY number DESC LIMIT 1",
            [slug],
        )
        return cursor.fetchone()


def cached_page(url: str, stamp: object, draw: Callable[[], Page]) -> Page:
    """The cached page for this stamp, or the stale one while another thread renders it."""
    cache, key = caches["local"], _key("page", url)
    last: tuple[object, float, Page | None] = cache.get(key, (None, 0, None))
    drawn_for, drawn_at, page = last
    if page and drawn_for == stamp and 0 <= time.time() - drawn_at < PAGE_SECONDS:
        return page
    has_lock = _redrawing.acquire(blocking=False)
    try:
        if has_lock or not page:
            page = draw()
            cache.set(key, (stamp, time.time(), page), TABLE_SECONDS)
    finally:
        if has_lock:
            _redrawing.release()
    return page


def cached_table(url: str, stamp: object, draw: Callable[[], str]) -> str | None:
    return caches["local"].get_or_set(_key(stamp, url), draw, TABLE_SECONDS)


def _key(kind: object, url: str) -> str:
    return f"{kind}:{hashlib.sha256(url.encode()).hexdigest()}"

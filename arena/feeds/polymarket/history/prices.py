"""One token's past prices, window by window, each at the second by which it was known."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.feeds.polymarket.rest import Rest, batches
from arena.tape.files import atomic_write
from seasons.rules import DAY
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.http import RequestRefused

WIDTHS = (60, 300, 1_800, 10_800, 43_200)  # the buckets that the Data API stores, in seconds
CLOB_WIDTH = 60
# The CLOB's route is superseded, so it is asked only where five-minute buckets have expired.
ROUTES = (
    *(("data", width) for width in WIDTHS[:2]),
    ("clob", CLOB_WIDTH),
    *(("data", width) for width in WIDTHS[2:]),
)
# Under the venue's cap of 15 days, and short enough for the newest to have one-minute buckets.
WINDOW = 5 * DAY
MINUTES_KEPT = 7 * DAY
BATCH = 20  # tokens in one request
FINISHED_AFTER = 3_600  # seconds past a window's end, by when the venue has stored all of it

# `ts` is the bucket's end: the venue stamps its start, though the price comes from inside it.
POINT = np.dtype([("ts", "i8"), ("price", "f8"), ("width", "i4")])
Points = NDArray[np.void]


def windows(start: int, end: int) -> list[tuple[int, int]]:
    """They lie on a fixed grid, so that a later fetch finds them in the cache."""
    return [(at, min(at + WINDOW, end)) for at in range(start - start % WINDOW, end, WINDOW)]


class PriceWindow(NamedTuple):
    """A token's buckets that begin from `start` and before `end`."""

    token: str
    start: int
    end: int


class Prices:
    def __init__(self, client: Rest, cache: Path | None, now: int) -> None:
        self.client, self.cache, self.now = client, cache, now
        self.clob_fault = self.batch_fault = ""

    def window(self, window: PriceWindow) -> Points:
        """Oldest first."""
        if (cached := self._cached(window)) is not None:
            return cached
        return self._cache_and_return(window, self._finest(*window, ROUTES))

    def together(
        self, wanted: Sequence[PriceWindow], on_request: Callable[[], None]
    ) -> dict[PriceWindow, Points]:
        """Many short markets' windows, by the CLOB's batch route. What it lacks is asked singly."""
        found = {each: points for each in wanted if (points := self._cached(each)) is not None}
        missing = sorted((each for each in wanted if each not in found), key=lambda w: w.start)
        for _, neighbours in groupby(missing, lambda window: window.start // WINDOW):
            for batch in batches(list(neighbours), BATCH):
                on_request()
                replies = self._batch(batch)
                for window in batch:
                    points = replies.get(window.token, np.empty(0, POINT))
                    points = _stamped_at_end(_within(points, window.start, window.end))
                    if not len(points):
                        on_request()
                        expired = window.end < self.now - MINUTES_KEPT
                        points = self._finest(*window, ROUTES[1:] if expired else ROUTES)
                    found[window] = self._cache_and_return(window, points)
        return found

    def _batch(self, batch: Sequence[PriceWindow]) -> dict[str, Points]:
        url = f"{self.client.addresses.clob_url}/batch-prices-history"
        span = {"start_ts": min(w.start for w in batch), "end_ts": max(w.end for w in batch)}
        if not self.batch_fault:
            try:
                tokens = [window.token for window in batch]
                return self.client.post(url, _read_batch, markets=tokens, fidelity=1, **span)
            except RequestRefused as error:  # any other failure is temporary, so it is raised
                self.batch_fault = str(error)
        return {}

    def _path(self, window: PriceWindow) -> Path | None:
        if self.cache is None or window.end > self.now - FINISHED_AFTER:
            return None
        key = " ".join(map(str, (self.client.addresses.data_url, *window)))
        return self.cache / f"{hashlib.sha256(key.encode()).hexdigest()}.npy"

    def _cached(self, window: PriceWindow) -> Points | None:
        if path := self._path(window):
            with suppress(OSError, ValueError, EOFError):
                cached: Points = np.load(path)
                return cached
        return None

    def _cache_and_return(self, window: PriceWindow, points: Points) -> Points:
        # An empty answer may be the venue's fault, and costs little to ask for again.
        if len(points) and (path := self._path(window)):
            # A cache that cannot be written stops no fetch.
            with suppress(InputError, OSError), atomic_write(path) as part, part.open("wb") as file:
                np.save(file, points)
        return points

    def _finest(
        self, token: str, start: int, end: int, routes: Sequence[tuple[str, int]]
    ) -> Points:
        """An expired width gives no points and no error, so wider ones fill what is left."""
        points = np.empty(0, POINT)
        for route, width in routes:
            if len(points) and end - start < max(width, WIDTHS[1]):
                break
            if route == "clob":
                older = self._clob(token, start, end)
            else:
                older = self._buckets(token, start, end, width)
            if len(points):
                older = older[older["ts"] < points["ts"][0]]
            if len(older):
                points = np.concatenate([older, points])
                end = int(older["ts"][0] - older["width"][0])
        return points

    def _buckets(self, token: str, start: int, end: int, width: int) -> Points:
        url = f"{self.client.addresses.data_url}/v2/prices-history"
        query = {"token_id": token, "start": start, "end": end, "bucket_seconds": width}
        points = np.concatenate(list(self.client.paged(url, read_page, "cursor", **query)))
        # A point with no width is the latest tick or the payout, neither at its real time.
        points = _within(points[points["width"] > 0], start, end)
        points["width"] = np.maximum(points["width"], _spacing(points["ts"]))
        return _stamped_at_end(points)

    def _clob(self, token: str, start: int, end: int) -> Points:
        url = f"{self.client.addresses.clob_url}/prices-history"
        if not self.clob_fault:
            try:
                points = self.client.get(
                    url, read_clob, market=token, startTs=start, endTs=end, fidelity=1
                )
                return _stamped_at_end(_within(points, start, end))
            except PlatformError as error:
                self.clob_fault = str(error)
        return np.empty(0, POINT)


def read_page(reply: Mapping[str, Any]) -> tuple[Points, str]:
    """Points as the venue stamps them, and the next page's cursor."""
    rows = [(p["timestamp"], p["price"], p["resolution_seconds"]) for p in reply["data"] or ()]
    return _points(rows), str(reply["pagination"].get("next_cursor") or "")


def read_clob(reply: Mapping[str, Any]) -> Points:
    return _points([(point["t"], point["p"], CLOB_WIDTH) for point in reply["history"]])


def _read_batch(reply: Mapping[str, Any]) -> dict[str, Points]:
    histories = (reply["history"] or {}).items()
    return {token: read_clob({"history": points or ()}) for token, points in histories}


def _points(rows: list[tuple[Any, Any, Any]]) -> Points:
    points = np.array([row for row in rows if row[1] is not None], POINT)
    if not ((points["price"] >= 0) & (points["price"] <= 1)).all():
        raise ValueError("a price is not from 0 to 1")
    return points


def _within(points: Points, start: int, end: int) -> Points:
    inside: Points = points[(points["ts"] >= start) & (points["ts"] < end)]
    return inside


def _spacing(stamps: NDArray[np.int64]) -> int:
    """The widest stored bucket that fits the stamps.

    The venue can label 12-hour buckets with the 3 hours that were asked for.
    """
    steps = np.diff(stamps) if len(stamps) > 1 else stamps
    return max((width for width in WIDTHS if not (steps % width).any()), default=0)


def _stamped_at_end(points: Points) -> Points:
    points["ts"] += points["width"]
    return points[np.argsort(points["ts"], kind="stable")]

"""Open, high, low and close bars. The engine makes them on request, and they are cached here."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

MAX_BARS = 1_000
MAX_MARKETS = 40  # in one request
MAX_SECONDS = 7 * 86_400
MAX_LENGTHS = 8  # different values of `seconds` in one build of a bot

# Takes the clock and a request: some markets, `seconds`, how many bars back the bot looks, and how
# many of the latest it lacks. Gives a list of bars for each market, at most MAX_BARS in all.
Source = Callable[[int, list[Any]], list[Any]]


class Bar(NamedTuple):
    """The mark over the period that starts at second `ts`."""

    ts: int
    open: float
    high: float
    low: float
    close: float


def no_bars(ts: int, request: list[Any]) -> list[Any]:
    return [[] for _ in request[0]]


class _Cached(NamedTuple):
    until: int
    depth: int
    bars: list[Bar]


class Bars:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cache: dict[int, dict[str, _Cached]] = {}

    def finished(self, market_id: str, seconds: int, n: int, ts: int, clock: int) -> list[Bar]:
        """The bars of the `n` periods finished by `ts`, which is before `clock` in a kept state."""
        if not (1 <= seconds <= MAX_SECONDS and seconds == int(seconds)):
            raise ValueError(
                f"A bar's seconds must be whole, from 1 to {MAX_SECONDS:,}, not {seconds!r}."
            )
        seconds = int(seconds)
        if seconds not in self._cache and len(self._cache) == MAX_LENGTHS:
            raise ValueError(f"A bot may use bars of up to {MAX_LENGTHS} different lengths.")
        until, stop = clock - clock % seconds, ts - ts % seconds
        start = max(stop - int(n) * seconds, until - MAX_BARS * seconds)
        if start >= stop:
            return []
        bars = self._latest(market_id, seconds, (until - start) // seconds, clock)
        first = bisect_left(bars, start, key=itemgetter(0))
        return bars[first : None if stop == until else bisect_left(bars, stop, key=itemgetter(0))]

    def forget(self, market_id: str) -> None:
        for cache in self._cache.values():
            cache.pop(market_id, None)

    def _latest(self, market_id: str, seconds: int, n: int, clock: int) -> list[Bar]:
        cache, until = self._cache.setdefault(seconds, {}), clock - clock % seconds
        cached = cache.get(market_id)
        if cached is None or cached.depth < n:
            # Doubling spares a bot whose `n` grows by one from fetching everything each time.
            depth = min(1 << n.bit_length(), MAX_BARS)
            cached = cache[market_id] = _Cached(until - MAX_BARS * seconds, depth, [])
        if cached.until < until:
            depth = cached.depth
            lacking = min((until - cached.until) // seconds, depth)
            # Fetch the other markets' new bars too, since the bot will probably ask for them.
            alike = (name for name, other in cache.items() if other[:2] == cached[:2])
            others = (name for name in alike if name != market_id)
            names = [market_id, *islice(others, min(MAX_MARKETS, MAX_BARS // lacking) - 1)]
            answers = self._source(clock, [names, seconds, depth, lacking])
            for name, new in zip(names, answers, strict=True):
                bars = cache[name].bars
                bars += map(Bar._make, new)
                del bars[:-depth]
                cache[name] = _Cached(until, depth, bars)
        return cached.bars

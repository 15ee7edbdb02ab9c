"""The cap on rated matches between two bots, so that friends cannot farm a rating."""

from collections import Counter
from collections.abc import Hashable, Iterable


class PairCap:
    def __init__(self, limit: int, played: Iterable[tuple[Hashable, Hashable]] = ()) -> None:
        """A `limit` of 0 is no cap."""
        self._limit = limit
        self._played = Counter(map(frozenset, played) if limit else ())

    def admits(self, a: Hashable, b: Hashable) -> bool:
        """Count the pair's next match, in the order they were played."""
        if not self._limit:
            return True
        pair = frozenset((a, b))
        self._played[pair] += 1
        return self._played[pair] <= self._limit

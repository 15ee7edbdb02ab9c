"""Bids and asks for a source that has one price.

That price is often the middle of a wide book, so it spikes where nobody could have traded. Quotes
that span the recent prices keep a bot from trading those spikes.
"""

import math
from collections import deque

import numpy as np

from arena.tape.raw import Floats, Raw
from seasons.rules import HOUR

RECENT_S = HOUR
RECENT_SHARE_OF_LIFE = 0.1  # for a market that lives under ten hours


class AssumedQuotes:
    """One market's quotes. Give it the prices in time order, all at once or in parts."""

    def __init__(self, spread: float, entry_ts: float, end_ts: int | None = None) -> None:
        self._spread = spread
        # A market that is open past its end date has no known life, and is not a short one.
        life = end_ts - int(entry_ts) if end_ts and end_ts > entry_ts else math.inf
        self._recent_s = min(RECENT_S, life * RECENT_SHARE_OF_LIFE)
        self._lows, self._negated_highs = _RollingMinimum(), _RollingMinimum()
        self._latest_ts, self._latest = -1, math.nan

    def fill(self, rows: Raw, prices: Floats) -> None:
        """Set the rows' bid, ask and last. A NaN price is a gap, and its row is left as it is."""
        seconds = rows["ts"].astype(np.int64).tolist()
        ranges = map(self._range, seconds, prices.tolist())
        lowest, highest = np.fromiter(ranges, np.dtype((float, 2)), len(prices)).T
        priced = ~np.isnan(prices)
        bid, ask = quotes_around(lowest[priced], highest[priced], self._spread)
        rows["bid"][priced], rows["ask"][priced] = bid, ask
        untraded = priced & np.isnan(rows["last"])
        rows["last"][untraded], rows["size"][untraded] = prices[untraded], np.nan

    def _range(self, ts: int, price: float) -> tuple[float, float]:
        """The lowest and the highest recent price, once this one is known."""
        # Only a second's final price is kept, as a row is the state at the end of its second.
        if ts > self._latest_ts:
            self._lows.add(self._latest_ts, self._latest)
            self._negated_highs.add(self._latest_ts, -self._latest)
        self._latest_ts, self._latest = ts, price
        since = ts - self._recent_s
        return min(price, self._lows.after(since)), max(price, -self._negated_highs.after(since))


class _RollingMinimum:
    def __init__(self) -> None:
        self._candidates: deque[tuple[int, float]] = deque()  # rising in time and in value

    def add(self, ts: int, value: float) -> None:
        """NaN forgets every value so far."""
        if math.isnan(value):
            self._candidates.clear()
            return
        while self._candidates and self._candidates[-1][1] >= value:
            self._candidates.pop()
        self._candidates.append((ts, value))

    def after(self, ts: float) -> float:
        """The least of the values after `ts`, and of the newest however old it is."""
        while len(self._candidates) > 1 and self._candidates[0][0] <= ts:
            self._candidates.popleft()
        return self._candidates[0][1] if self._candidates else math.inf


def quotes_around(lowest: Floats, highest: Floats, spread: float) -> tuple[Floats, Floats]:
    """A bid and an ask, half the spread outside. A side that would reach 0 or 1 is empty."""
    bid, ask = np.round(lowest - spread / 2, 8), np.round(highest + spread / 2, 8)
    return np.where(bid > 0, bid, np.nan), np.where(ask < 1, ask, np.nan)

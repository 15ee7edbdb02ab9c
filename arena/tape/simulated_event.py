"""One made-up event: a temperature, and the exclusive markets on the range that it falls in.

The temperature is the sum of three normal parts: one that everybody watches unfold, one that only
the forecast has a noisy look at, and one that nobody foresees. Each price is the exact chance of
its range given the first part, so prices are calibrated, and the forecast knows a little more.
"""

import math
from collections.abc import Iterator

import numpy as np

from arena.tape.raw import Floats, Raw, empty_rows
from seasons.rules import HOUR, MINUTE

STEP = MINUTE
# Where one range ends and the next starts, in degrees from the usual temperature.
BOUNDS = (-1.5, 0.5, 2.5)
# Standard deviations, in degrees.
PUBLIC, FORESEEN, UNFORESEEN, FORECAST_ERROR = 1.0, 0.6, 1.5, 0.6
FORECASTS = 4  # in an event's life
RUSHES = 0.25  # the share of events in which buyers overpay for one range for a while
RUSH_SECONDS = HOUR


class SimulatedEvent:
    """Without `edge` the forecast's own part is all error and nobody overpays."""

    def __init__(
        self, rng: np.random.Generator, opens: int, ends: int, pace: float, edge: bool
    ) -> None:
        self.rng, self.ends, self.edge = rng, ends, edge
        steps = np.arange(opens, ends, STEP)
        moves = rng.random(len(steps)) < STEP / pace
        published = np.arange(FORECASTS) * len(steps) // FORECASTS
        moves[published] = True
        self.ts, self.forecast_ts = steps[moves], steps[published]

        share = np.diff(self.ts, append=ends) / (ends - opens)
        news = rng.normal(0, PUBLIC * np.sqrt(share))
        path = rng.uniform(0, 1) + np.cumsum([0, *news])
        self.expected = path[:-1]
        self.variance = PUBLIC**2 * (ends - self.ts) / (ends - opens) + FORESEEN**2 + UNFORESEEN**2
        foreseen, unrelated, unforeseen = rng.normal(0, [FORESEEN, FORESEEN, UNFORESEEN])
        self.winner = int(np.searchsorted(BOUNDS, path[-1] + foreseen + unforeseen))
        self.lean = (foreseen if edge else unrelated) + rng.normal(0, FORECAST_ERROR)

    def forecasts(self) -> Iterator[tuple[int, list[float]]]:
        """When each is published, and its chance of each range."""
        at = self.ts.searchsorted(self.forecast_ts)
        chances = _chances(self.expected[at] + self.lean, self.variance[at])
        return zip(self.forecast_ts.tolist(), chances.round(3).tolist(), strict=True)

    def rows(self) -> Raw:
        """In time order, ending with the payouts. `market` counts the ranges from the lowest."""
        rng, price = self.rng, _chances(self.expected, self.variance)
        shape, ranges = price.shape, np.arange(len(BOUNDS) + 1)
        depth = rng.uniform(400, 1500) * rng.lognormal(-0.2, 0.6, (2, *shape))
        begins, lift = rng.uniform(self.ts[0], self.ends), rng.uniform(0.08, 0.16)
        if rng.random() < RUSHES and self.edge:
            rush = (self.ts >= begins) & (self.ts < begins + RUSH_SECONDS), rng.choice(ranges)
            price[rush] = np.minimum(price[rush] + lift, 0.99)
            depth[0][rush] /= 10

        tick = np.where((price < 0.04) | (price > 0.96), 0.001, 0.01)
        half = rng.uniform(0.002, 0.012, shape) * np.sqrt(price * (1 - price))
        bid = (np.floor((price - half) / tick) * tick).clip(0, 1).round(3)
        ask = (np.ceil((price + half) / tick) * tick).clip(0, 1).round(3)
        traded = (rng.random(shape) < 0.3) & (bid > 0) & (ask < 1)
        last = np.where(traded, np.where(rng.random(shape) < 0.5, bid, ask), np.nan)

        rows = empty_rows(price.size + len(ranges)).reshape(-1, len(ranges))
        rows["market"] = ranges
        quotes, payouts = rows[:-1], rows[-1]
        quotes["ts"], quotes["bid"], quotes["ask"] = self.ts[:, None], bid, ask
        quotes["bid_size"], quotes["ask_size"] = np.ceil(depth / 5) * 5
        quotes["last"], quotes["size"] = last, 5 + rng.lognormal(4, 1.2, shape).round()
        payouts["ts"], payouts["payout"] = self.ends, ranges == self.winner
        return rows.ravel()


def _chances(mean: Floats, variance: Floats) -> Floats:
    """A row for each normal distribution, with its chance of each range."""
    distance = (np.array(BOUNDS) - mean[:, None]) / np.sqrt(2 * variance)[:, None]
    below = (1 + np.vectorize(math.erf)(distance)) / 2
    chances: Floats = np.diff(below, prepend=0, append=1)
    return chances

"""One made-up prediction market, a day at a time.

The outcome is drawn first. Evidence about it then arrives as a trickle and as news, and the fair
price is the probability given that evidence, so by itself it cannot be beaten. The book takes a
while to absorb news and strays around the fair price, which leaves a good bot something to find.
"""

import math

import numpy as np
from numpy.typing import NDArray

from arena.tape.raw import RAW, Floats, Raw
from seasons.rules import DAY, HOUR

MINUTES = DAY // 60
NEWS_A_DAY = 0.6
OPENING_NEWS = 0.12  # its variance in log-odds: a move of about seven cents
ABSORBED_AT_ONCE = 0.65  # the share of news that the price takes in at once
FINALE = 6 * HOUR  # before a resolution, evidence arrives faster for this long
NORMAL, WIDE, NO_BID, NO_ASK, EMPTY = range(5)
PERIODS_A_DAY = {WIDE: 1.0, NO_BID: 0.3, NO_ASK: 0.3, EMPTY: 0.2}


class DecayingSum:
    """A sum of shocks, one a minute, that halves every `half_life` minutes."""

    def __init__(self, half_life: float) -> None:
        self.kept = 0.5 ** (1 / half_life)
        self.level = 0.0

    def over(self, shocks: Floats) -> Floats:
        weights = self.kept ** np.arange(1, len(shocks) + 1)
        levels: Floats = weights * (self.level + np.cumsum(shocks / weights))
        self.level = levels[-1]
        return levels


class SimulatedMarket:
    def __init__(
        self, rng: np.random.Generator, days: float, pace: float, resolves_at: int | None
    ) -> None:
        self.rng = rng
        self.resolves_at = resolves_at
        chance = rng.uniform(0.25, 0.75)
        self.yes_wins = bool(rng.random() < chance)
        self.odds = self.shown_odds = math.log(chance / (1 - chance))
        # A long tape moves less each day, or every market would be decided well before its end.
        self.daily_variance = min(0.03, 1.5 / days) * rng.uniform(0.6, 1.4)
        self.tick = rng.choice([0.01, 0.001])
        self.spread = rng.uniform(0.003, 0.014)
        self.depth = rng.uniform(800, 4000)
        self.rows_a_second = rng.uniform(0.6, 1.4) / pace
        self.unabsorbed = DecayingSum(90)
        self.volatility = DecayingSum(20)
        self.noise = DecayingSum(45)

    def day(self, start: int, outage: range, first: bool) -> Raw:
        """The day's rows, the last of them in its last second unless the market has resolved."""
        rng = self.rng
        odds, jumps, volatility = self._minutes(start, first)
        state = self._book_states(first)
        happens = rng.random(DAY) < self._activity(start, volatility).repeat(60)
        state[outage.start : outage.stop] = EMPTY
        happens &= state != EMPTY
        happens[1:] |= state[1:] != state[:-1]
        happens[[0, -1]] = True
        at = np.flatnonzero(happens)

        # News lands at once; the rest of a minute's move is spread over it.
        minute, drift = at // 60, np.diff(odds) - jumps
        path = odds[minute] + jumps[minute] + drift[minute] * (at % 60) / 60
        path = (path + rng.normal(0, 0.003, len(at))).clip(-6, 6)
        rows = self._book(1 / (1 + np.exp(-path)), volatility[minute], state[at])
        rows["ts"] = start + at
        if self.resolves_at is None or self.resolves_at >= start + DAY:
            return rows
        payout = np.array([(self.resolves_at, 0, *[np.nan] * 6, self.yes_wins)], RAW)
        return np.concatenate([rows[rows["ts"] < self.resolves_at], payout])

    def _minutes(self, start: int, first: bool) -> tuple[Floats, Floats, Floats]:
        """The log-odds shown as each minute turns, their jumps, and the book's volatility."""
        rng = self.rng
        trickle = np.full(MINUTES, self.daily_variance / 2 / MINUTES)
        if self.resolves_at is not None:
            left = self.resolves_at - start - 60 * np.arange(MINUTES)
            trickle += 0.15 * np.clip(1 - left / FINALE, 0, 1) ** 3
        weight = rng.exponential(self.daily_variance / 2 / NEWS_A_DAY, MINUTES)
        luck = rng.random(MINUTES)
        weight *= luck < NEWS_A_DAY / MINUTES
        if first:  # so that even a one-day tape has jumps
            weight[luck.argmin()] = OPENING_NEWS
        news = self._evidence(weight)
        fair = self.odds + np.cumsum(self._evidence(trickle) + news)
        shown = fair - self.unabsorbed.over(news * (1 - ABSORBED_AT_ONCE))
        shown += self.noise.over(rng.normal(0, 0.005, MINUTES))
        odds = np.concatenate([[self.shown_odds], shown])
        self.odds, self.shown_odds = fair[-1], shown[-1]
        return odds, news * ABSORBED_AT_ONCE, self.volatility.over(10 * np.abs(news) + trickle)

    def _evidence(self, variance: Floats) -> Floats:
        """Log-likelihood ratios of noisy looks at the outcome."""
        lean = variance / 2 if self.yes_wins else -variance / 2
        return lean + np.sqrt(variance) * self.rng.standard_normal(len(variance))

    def _activity(self, start: int, volatility: Floats) -> Floats:
        """Each minute's chance of a row in a second: busy afternoons, quiet nights, dead hours."""
        hour = (start / HOUR + np.arange(MINUTES) / 60) % 24
        daytime = 1 + 0.6 * np.cos((hour - 17) * math.tau / 24)
        mood = self.rng.lognormal(-0.2, 0.7, 48) * (self.rng.random(48) > 0.1)
        activity: Floats = self.rows_a_second * (daytime * mood.repeat(30) + 6 * volatility)
        return activity

    def _book_states(self, first: bool) -> NDArray[np.int8]:
        """The book's state in each second. A tape's first day has a period in every state."""
        state = np.full(DAY, NORMAL, np.int8)
        for kind, rate in PERIODS_A_DAY.items():
            for _ in range(max(first, self.rng.poisson(rate))):
                begins = self.rng.integers(60, DAY - 1200)
                state[begins : begins + self.rng.integers(20, 600)] = kind
        return state

    def _book(self, price: Floats, volatility: Floats, state: NDArray[np.int8]) -> Raw:
        rng, count = self.rng, len(price)
        tick = np.where((price < 0.04) | (price > 0.96), 0.001, self.tick)
        spread = self.spread * (1 + 2 * volatility) * rng.lognormal(0, 0.2, count)
        spread *= 2 * np.sqrt(price * (1 - price))
        spread = np.where(state == WIDE, rng.uniform(0.12, 0.2, count), spread)
        bid = np.round((price - spread / 2) / tick) * tick
        ask = np.maximum(np.round((price + spread / 2) / tick) * tick, bid + tick)

        rows = np.zeros(count, RAW)
        rows["bid"] = np.where((state == NO_BID) | (state == EMPTY), np.nan, bid.clip(0, 1))
        rows["ask"] = np.where((state == NO_ASK) | (state == EMPTY), np.nan, ask.clip(0, 1))
        for side in ("bid_size", "ask_size"):
            depth = self.depth * rng.lognormal(-0.4, 0.9, count) / (1 + volatility)
            rows[side] = np.ceil(np.where(state == WIDE, depth / 10, depth) / 5) * 5
        traded = (rng.random(count) < 0.15) & (state == NORMAL) & (bid > 0) & (ask < 1)
        buying = rng.random(count) < 0.5 + 0.3 * np.sign(np.diff(price, prepend=price[0]))
        rows["last"] = np.where(traded, np.where(buying, ask, bid).round(4), np.nan)
        rows["size"] = 5 + rng.lognormal(3.5, 1.3, count).round()
        rows["payout"] = np.nan
        return rows

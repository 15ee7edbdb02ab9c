"""A venue's series of short markets, and estimates of how many markets they put on a tape."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from arena.feeds.listings import Listing
from arena.tape.block import MAX_MARKETS, MAX_OPEN_MARKETS
from seasons.rules import DAY, HOUR
from zorlek.lib.errors import InputError
from zorlek.lib.text import rough_duration

MAX_SERIES = 20
# A market can trade on past its end date: a game's is its kick-off.
TRADES_ON_FOR = 7 * DAY
# History has a price a minute at best, which says too little about a market as short as this.
SHORT_LIFE = 10 * HOUR
# How many days show a series' usual pace, by its recurrence. Any other takes a week.
SAMPLE_DAYS = {"5m": 1, "15m": 1, "hourly": 1, "monthly": 31}


class Series(NamedTuple):
    slug: str
    venue_id: str
    title: str = ""
    recurrence: str = ""
    volume_24h: float = 0

    @property
    def sample_days(self) -> int:
        return SAMPLE_DAYS.get(self.recurrence, 7)


def search(everything: Iterable[Series], words: str) -> list[Series]:
    """Those with every word in their slug or title, busiest first."""
    wanted = words.casefold().split()
    found = (s for s in everything if all(w in f"{s.slug} {s.title}".casefold() for w in wanted))
    return sorted(found, key=lambda series: (-series.volume_24h, series.slug))


def check_count(series: Sequence[object]) -> None:
    if len(series) > MAX_SERIES:
        raise InputError(f"That is {len(series)} series. Choose at most {MAX_SERIES}.")


def peak(lives: Iterable[tuple[float, float]]) -> int:
    """The most of these spans that overlap. Each includes both of its ends."""
    edges = sorted(edge for start, end in lives for edge in ((start, False), (end, True)))
    return max(accumulate(-1 if is_end else 1 for _, is_end in edges), default=0)


@dataclass(frozen=True)
class Pace:
    """How often a series lists markets and how long they last, from its latest ones."""

    series: Series
    per_day: float
    open_at_once: int
    life_s: float  # the median, from entering a tape to closing

    @classmethod
    def of(cls, series: Series, listings: Iterable[Listing], now: int) -> "Pace":
        """`listings` are the markets that ended in the series' `sample_days` before `now`."""
        period = series.sample_days * DAY
        lives = [
            (each.enters_ts, each.closed_ts or now)
            for each in listings
            if each.enters_ts is not None and each.enters_ts < (each.closed_ts or now)
        ]
        if not lives:
            return cls(series, 0, 0, 0)
        lengths = [end - start for start, end in lives]
        # As if the sample repeated, since a market can live for longer than the sample lasts.
        repeats = range(min(math.ceil(max(lengths) / period), 52) + 1)
        repeated = ((start + n * period, end + n * period) for n in repeats for start, end in lives)
        return cls(series, len(lives) / series.sample_days, peak(repeated), median(lengths))

    @property
    def is_better_live(self) -> bool:
        return 0 < self.life_s < SHORT_LIFE

    @property
    def life(self) -> str:
        return rough_duration(self.life_s) if self.life_s else ""


@dataclass(frozen=True)
class SeriesProjection:
    """A tape of `days` days, if each series keeps its pace."""

    paces: Sequence[Pace]
    days: float
    is_live: bool

    @property
    def open_at_once(self) -> int:
        return sum(pace.open_at_once for pace in self.paces)

    @property
    def total(self) -> int:
        return round(sum(pace.per_day for pace in self.paces) * self.days)

    @property
    def refusal(self) -> str:
        if not any(pace.per_day for pace in self.paces):
            return "None of these series has had a market lately. Choose one that is running."
        return over_limits(self.open_at_once, self.total)

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if idle := [pace.series.slug for pace in self.paces if not pace.per_day]:
            warnings.append(f"No market has ended lately, so none is counted: {', '.join(idle)}.")
        short = [pace.series.slug for pace in self.paces if pace.is_better_live]
        if short and not self.is_live:
            warnings.append(
                f"Better played live: {', '.join(short)}. Price history has one price a minute "
                "at best and no order book, which says little about markets this short."
            )
        return warnings


def over_limits(open_at_once: int, total: int) -> str:
    """Why no tape can hold this many markets, or nothing if one can."""
    if open_at_once > MAX_OPEN_MARKETS:
        return (
            f"These series come to {open_at_once:,} markets open at once, and the limit is "
            f"{MAX_OPEN_MARKETS}. Choose fewer series, or smaller ones."
        )
    if total > MAX_MARKETS:
        return (
            f"These series come to {total:,} markets in that time, and the limit is "
            f"{MAX_MARKETS:,}. Choose fewer series, or fewer days."
        )
    return ""

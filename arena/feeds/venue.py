"""What Zorlek needs from a prediction-market venue, and the venues that it has."""

import os
import pkgutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from arena.feeds.listings import DEFAULT_LIMITS, UNIVERSE_SIZE, Limits, Listing
from arena.feeds.row_builder import CapturingRowBuilder
from arena.feeds.series import Pace, Series, check_count
from arena.tape.block import MAX_SPREAD, TapeSource
from seasons.rules import DAY, ONE
from zorlek.lib.errors import InputError

# ZORLEK_VENUE chooses one. Each class is called with no arguments.
VENUES = {
    "polymarket": "arena.feeds.polymarket.venue:Polymarket",
}

SPREAD = 0.02
NARROWEST_SPREAD, WIDEST_SPREAD = 0.001, MAX_SPREAD / ONE
MAX_BUSIEST = 100
ROLLING_STEP = 60  # seconds between the prices of a rolling tape from history
MAX_MARKET_DAYS = 10_000  # the rows are held in memory


class Growth(NamedTuple):
    """Extends a rolling tape from second `since`, with markets that end by `ends_by`."""

    since: int
    ends_by: int


@dataclass(frozen=True)
class Request:
    """The `days` before second `until`: of `series`, of those in `names`, or of the busiest."""

    days: float
    until: int
    names: Sequence[str] = ()
    busiest: int = UNIVERSE_SIZE
    spread: float = SPREAD
    # These narrow the choice of the busiest, as the rules of the same names do.
    max_markets_per_event: int = DEFAULT_LIMITS.per_event
    min_market_price: float = DEFAULT_LIMITS.min_price
    # In place of `names`: our id for each market, and the venue's own, which never changes.
    ids: Mapping[str, str] = field(default_factory=dict)
    # In place of the venue's end dates, which it may have moved since a growing tape began.
    end_times: Mapping[str, int | None] = field(default_factory=dict)
    series: Sequence[Series] = ()
    growth: Growth | None = None  # with it, `ids` are the tape's markets that have yet to pay

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Request":
        return cls(**{**fields, "series": [Series(*each) for each in fields.get("series", ())]})

    @property
    def span(self) -> range:
        return range(self.until - round(self.days * DAY), self.until)

    def check(self, venue: "Venue", now: int) -> None:
        """Refuse what can be refused without asking the venue."""
        if self.until > now:
            raise InputError("The tape cannot end in the future.")
        if not self.days * DAY >= 60:
            raise InputError("The number of days must come to a minute or more.")
        if not NARROWEST_SPREAD <= self.spread <= WIDEST_SPREAD:
            raise InputError(
                f"The spread is in dollars, from {NARROWEST_SPREAD} to {WIDEST_SPREAD}. "
                "Two cents is 0.02."
            )
        if not 1 <= self.busiest <= MAX_BUSIEST:
            raise InputError(f"The number of markets must be from 1 to {MAX_BUSIEST}.")
        check_count(self.series)
        venue.check_request(self)

    def check_size(self, markets: int) -> None:
        if markets * max(self.days, 1) > MAX_MARKET_DAYS:
            raise InputError(
                f"{markets:,} markets for {self.days:g} days is too much for one fetch: "
                f"markets times days may be at most {MAX_MARKET_DAYS:,}."
            )


class FetchProgress(NamedTuple):
    done: int = 0  # windows
    total: int = 0  # 0 until the markets are known
    doing: str = "Finding the markets"


class Fetched(NamedTuple):
    tape: TapeSource
    remarks: list[str]  # shown once, to whoever fetched it; lasting notes go in the tape's origin
    listings: Mapping[str, Listing] = {}  # by market id; a rolling tape needs them to grow


class Stream(Protocol):
    """Live quotes and resolutions, from a socket or by polling."""

    skipped: Counter[str]  # frames that were "unknown" or "malformed"

    @property
    def alive_at(self) -> float | None:
        """When the feed was last known to work."""

    def step(self) -> None:
        """Wait briefly, then pass on to the row builder whatever has happened.

        Quotes go to its `apply`, payouts to `pay` and the time to `advance`.
        A feed that fails calls `blank` and tries again in a later step.
        """

    def close(self) -> None: ...


class Venue(Protocol):
    name: str

    def list_markets(
        self, ends_after: int, size: int, on_page: Callable[[], None] = ..., limits: Limits = ...
    ) -> list[Listing]:
        """The busiest tradable markets within `limits`, which are the default rules' if not given.

        Call `on_page` after each request, to renew a lease.
        """

    def find_markets(self, names: Sequence[str]) -> list[Listing]:
        """Those that these slugs or addresses name. Raise InputError for one that names none."""

    def list_series(self) -> list[Series]:
        """Every series that is still running."""

    def find_series(self, slug: str) -> Series:
        """Raise InputError if there is none."""

    def series_markets(self, series: Series, ending: range, only_open: bool) -> list[Listing]:
        """Its two-outcome order-book markets that end in those seconds."""

    def stream(self, builder: CapturingRowBuilder, last_ts: int) -> Stream:
        """A feed of the row builder's markets, which never advances it past `last_ts + 1`.

        Markets may join the builder between steps.
        """

    def check_request(self, request: Request) -> None:
        """Raise InputError for history that the venue cannot have, without asking it."""

    def fetch_history(
        self, request: Request, now: int, report: Callable[[FetchProgress], None]
    ) -> Fetched:
        """Past prices and payouts, each stamped no earlier than it was known."""


def find_all(venue: Venue, slugs: Sequence[str]) -> list[Series]:
    check_count(distinct := list(dict.fromkeys(slug.strip().lower() for slug in slugs)))
    return [venue.find_series(slug) for slug in distinct]


def pace_of(venue: Venue, series: Series, now: int) -> Pace:
    ending = range(now - series.sample_days * DAY, now)
    return Pace.of(series, venue.series_markets(series, ending, only_open=False), now)


def current_venue() -> Venue:
    name = os.environ.get("ZORLEK_VENUE") or "polymarket"
    if name not in VENUES:
        raise InputError(f"ZORLEK_VENUE is {name!r}. It must be one of: {', '.join(VENUES)}.")
    venue: Venue = pkgutil.resolve_name(VENUES[name])()
    return venue

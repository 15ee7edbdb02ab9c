"""What Zorlek needs from a prediction-market venue, and the venues that it has."""

import os
import pkgutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from arena.feeds.listings import DEFAULT_LIMITS, UNIVERSE_SIZE, Limits, Listing
from arena.feeds.row_builder import CapturingRowBuilder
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
MAX_MARKET_DAYS = 10_000  # the rows are held in memory


@dataclass(frozen=True)
class Request:
    """The `days` before second `until`, of the markets and events in `names` or the busiest."""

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
        venue.check_request(self)

    def check_size(self, markets: int) -> None:
        if markets * max(self.days, 1) > MAX_MARKET_DAYS:
            raise InputError(
                f"{markets:,} markets for {self.days:g} days is too much for one fetch: "
                f"markets times days may be at most {MAX_MARKET_DAYS:,}."
            )


class Progress(NamedTuple):
    done: int = 0  # windows
    total: int = 0  # 0 until the markets are known
    doing: str = "Finding the markets"


class Fetched(NamedTuple):
    tape: TapeSource
    remarks: list[str]  # shown once, to whoever fetched it; lasting notes go in the tape's origin


class Stream(Protocol):
    """Live quotes and resolutions, from a socket or by polling."""

    alive_at: float | None  # when the feed was last known to work
    skipped: Counter[str]  # frames that were "unknown" or "malformed"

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

    def stream(self, builder: CapturingRowBuilder, last_ts: int) -> Stream:
        """A feed of the row builder's markets, which never advances it past `last_ts + 1`."""

    def check_request(self, request: Request) -> None:
        """Raise InputError for history that the venue cannot have, without asking it."""

    def fetch_history(
        self, request: Request, now: int, report: Callable[[Progress], None]
    ) -> Fetched:
        """Past prices and payouts, each stamped no earlier than it was known."""


def current_venue() -> Venue:
    name = os.environ.get("ZORLEK_VENUE") or "polymarket"
    if name not in VENUES:
        raise InputError(f"ZORLEK_VENUE is {name!r}. It must be one of: {', '.join(VENUES)}.")
    venue: Venue = pkgutil.resolve_name(VENUES[name])()
    return venue

"""A market as a venue lists it, and which of them a season may take."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from arena.tape.block import MarketInfo
from seasons.rules import Rules

UNIVERSE_SIZE = 10


class Listing(NamedTuple):
    """YES is the outcome called Yes or, where none is, the first."""

    market_id: str
    condition_id: str
    yes_token: str
    no_token: str
    gamma_id: str = ""  # the id in the venue's own catalogue
    question: str = ""
    outcomes: tuple[str, ...] = ()
    end_ts: int | None = None
    volume_7d: float | None = None
    tradable: bool = False
    payout: float | None = None
    event: str | None = None
    exclusive: bool | None = None
    tick_size: float | None = None
    volume: float | None = None  # over its whole life
    price: float | None = None  # the YES mark when it was listed
    series: str | None = None  # the slug of the series in which it was found
    fee_rate: float | None = None
    enters_ts: int | None = None  # the first second at which a rolling tape may have it
    closed_ts: int | None = None

    @property
    def tokens(self) -> tuple[str, str]:
        return self.yes_token, self.no_token

    @property
    def info(self) -> MarketInfo:
        return MarketInfo(*(getattr(self, name) for name in MarketInfo._fields))


class Limits(NamedTuple):
    """What narrows the choice of a universe. A 0 is no limit."""

    per_event: int = 0
    min_price: float = 0  # of either outcome
    without: Collection[str] = ()  # market ids

    @classmethod
    def of(cls, rules: Rules, without: Collection[str] = ()) -> "Limits":
        return cls(rules.max_markets_per_event, float(rules.min_market_price), without)

    def apply(self, listings: Iterable[Listing]) -> list[Listing]:
        """Keeps the first `per_event` markets of each event, and all that have no event."""
        kept, taken = [], Counter[str | None]()
        for listing in listings:
            if listing.market_id not in self.without and self._is_in_range(listing.price):
                taken[listing.event] += 1
                if not (self.per_event and listing.event) or taken[listing.event] <= self.per_event:
                    kept.append(listing)
        return kept

    def _is_in_range(self, price: float | None) -> bool:
        if price is None:
            return not self.min_price
        return round(min(price, 1 - price), 6) >= self.min_price


NO_LIMITS = Limits()
DEFAULT_LIMITS = Limits.of(Rules())

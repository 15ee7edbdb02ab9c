"""The immutable things that a bot is shown. Prices and cash are in dollars."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from zorlek.sdk.hashing import steady_hash
from zorlek.sdk.orders import Order


class Tick(NamedTuple):
    """A market at the end of second `ts`, in YES prices.

    A missing bid reads 0.0 and a missing ask 1.0, with size 0.0. A size that the tape lacks reads
    as the rule `unknown_depth`, or infinity if that is 0.
    """

    ts: int
    market_id: str
    mid: float
    bid: float
    ask: float
    last: float
    size: float
    bid_size: float
    ask_size: float
    payout: float | None

    def __hash__(self) -> int:
        return steady_hash(self)


class Market(NamedTuple):
    """What is known of a market: an unknown field is empty or None."""

    question: str
    outcomes: tuple[str, ...]
    end_ts: int | None
    event: str | None = None
    exclusive: bool | None = None  # at most one market of that event pays
    tick_size: float | None = None
    series: str | None = None  # a market of a series leaves the state once it has paid
    fee_rate: float | None = None  # its own taker rate, under the fee basis `variance`

    def __hash__(self) -> int:
        return steady_hash(self)


class Position(NamedTuple):
    """Shares held, those not reserved by an order or offer, and the net cash spent."""

    yes: int = 0
    no: int = 0
    free_yes: int = 0
    free_no: int = 0
    cost: float = 0.0


class OpenOrder(NamedTuple):
    """A resting order."""

    market_id: str
    side: str
    outcome: str
    limit: float
    remaining: int
    key: str | None
    expires_at: int | None
    queue: float = math.inf  # the shares that must trade before this order's turn

    def __hash__(self) -> int:
        return steady_hash(self)


class Fill(NamedTuple):
    ts: int
    market_id: str
    side: str
    outcome: str
    size: int
    price: float
    fee: float
    role: str
    key: str | None

    def __hash__(self) -> int:
        return steady_hash(self)


class Rejection(NamedTuple):
    order: Order
    code: str
    message: str


class Offer(NamedTuple):
    """An offer at the desk. `side` is the offerer's; `to` is None when it is made to all."""

    id: str
    from_bot: str
    market_id: str
    side: str
    outcome: str
    size: int
    price: float
    message: str
    to: str | None
    expires_at: int

    def __hash__(self) -> int:
        return steady_hash(self)


class Rules(Mapping[str, Any]):
    """The season's settings, as `rules.taker_fee` or `rules["taker_fee"]`."""

    __slots__ = ("_settings",)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings = dict(settings)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._settings:
            raise AttributeError(f"There is no rule {name!r}.")
        return self._settings[name]

    def __getitem__(self, name: str) -> Any:
        return self._settings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)

    def __hash__(self) -> int:
        return hash(tuple(self._settings.items()))

    def __repr__(self) -> str:
        return f"Rules({self._settings})"

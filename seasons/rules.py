"""A season's settings: the one source for the engine, the rulebook and the methodology page."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from zorlek.errors import InputError

ONE = 1_000_000  # cash, prices and values are whole millionths of the season's unit
MINUTE = 60
HOUR = 3_600
DAY = 86_400
NETWORKS = ("testnet", "mainnet")


def _number(default: str, low: str, high: str, meaning: str, places: int = 6) -> Any:
    limits = {"low": Decimal(low), "high": Decimal(high), "places": places}
    value = Decimal(default) if places else int(default)
    return field(default=value, metadata={"meaning": meaning, **limits})


@dataclass(frozen=True)
class Rules:
    starting_cash: Decimal = _number("10000", "1", "1000000000", "Each bot's cash at the start")
    taker_fee: Decimal = _number("0.02", "0", "0.5", "Fee on taker fills, as a share of the price")
    maker_fee: Decimal = _number("0", "0", "0.5", "Fee on resting fills, as a share of the price")
    spread_buffer: Decimal = _number("0.001", "0", "0.5", "What a taker pays past the quote", 4)
    tick_timeout_s: Decimal = _number(
        "30", "0.01", "600", "Longest wall time of a call, in seconds"
    )
    desk_interval_s: int = _number("10", "1", "3600", "Seconds between desk clearings", 0)
    min_trading_days: int = _number("30", "0", "3650", "Live trading days needed for a rank", 0)
    min_peer_trades: int = _number("20", "0", "1000000", "Matches needed for a rank", 0)
    max_entries: int = _number("200", "1", "100000", "Most entries in the season", 0)
    min_pool_algo: Decimal = _number("1000", "0", "1000000000", "Least ALGO in a pool that prices")
    network: str = field(default="testnet", metadata={"meaning": "A chain season's network"})

    @classmethod
    def parse(cls, settings: Mapping[str, object]) -> Self:
        """The defaults with `settings` applied, given as numbers or as text."""
        known = {rule.name: rule.metadata for rule in fields(cls)}
        values: dict[str, Any] = {}
        for name, given in settings.items():
            if name not in known:
                raise InputError(f"There is no rule {name!r}. The rules are {', '.join(known)}.")
            if name != "network":
                values[name] = _parse_number(name, given, known[name])
            elif given in NETWORKS:
                values[name] = given
            else:
                raise InputError(f"network must be testnet or mainnet, not {given!r}.")
        return cls(**values)

    def to_json(self) -> dict[str, int | float | str]:
        """Plain values that `parse` reads back exactly: no rule has over 15 digits."""
        return {name: _plain(value) for name, value in asdict(self).items()}


def micros(amount: Decimal) -> int:
    return int(amount * ONE)


def seed_hash(seed: int) -> str:
    return hashlib.sha256(str(seed).encode()).hexdigest()


def _plain(value: Decimal | int | str) -> int | float | str:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value


def _parse_number(name: str, given: object, limits: Mapping[str, Any]) -> Decimal | int:
    low, high, places = limits["low"], limits["high"], limits["places"]
    try:
        value = Decimal(str(given))
        valid = low <= value <= high and value == round(value, places)
    except InvalidOperation:
        valid = False
    if not valid:
        kind = f"a number with at most {places} decimals" if places else "a whole number"
        raise InputError(f"{name} must be {kind} from {low} to {high}, not {given!r}.")
    return value if places else int(value)

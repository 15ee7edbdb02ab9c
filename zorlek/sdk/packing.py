"""Ticks from packed rows, and orders to JSON. `packing.pyx` must do the same."""

from collections.abc import Callable
from typing import Any

from zorlek.sdk import wire
from zorlek.sdk.orders import Order
from zorlek.sdk.records import Tick

_new = tuple.__new__
_unpack = wire.ROW.iter_unpack


def apply_rows(ticks: dict[str, Tick], rows: bytes, ids: dict[int, str]) -> None:
    """A market that is not in `ids` has left, and its rows are skipped."""
    for ts, number, paid, mid, bid, ask, last, size, bid_size, ask_size in _unpack(rows):
        if (name := ids.get(number)) is not None:
            payout = mid if paid else None
            ticks[name] = _new(
                Tick, (ts, name, mid, bid, ask, last, size, bid_size, ask_size, payout)
            )


def json_of(orders: list[Order], encode: Callable[[Any], str] = wire.encode) -> str:
    return encode(orders)

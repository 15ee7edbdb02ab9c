"""What passes between the engine and a bot.

To the bot go packed tick rows and plain values, which the sandbox's pipe carries with `marshal`.
From the bot comes only JSON, because the engine trusts nothing from inside. A reply is empty (no
orders), a list of orders, or an object with one of "ready", "error" or "orders" and "say".
Plotted points may come ahead of a reply, and the bot may ask for bars before it replies.
"""

import json
import math
import numbers
import struct
from collections.abc import Callable
from decimal import Decimal
from typing import Any

ONE = 1_000_000
MAX_ITEMS = 100
MAX_REPLY = 128 * 1024
MAX_TEXT = 280
REQUEST = b"?"  # starts a line that asks for bars
PLOTTED = b"+"  # starts plotted points, which a tab ends

# ts, market serial, whether `mid` is a payout, mid, bid, ask, last, size, bid size, ask size
ROW = struct.Struct("@qii7d")

# Sent when any of it has changed, in millionths: cash, reserved cash, the positions that moved,
# open orders (None for those last sent), the shares that new fills have left of them, fills,
# rejections, and a dict of what changes rarely (markets, signals and offers) or None.
News = tuple[int, int, dict[str, Any], Any, dict[int, int], list[Any], list[Any], Any]
# What a bot is built with: "ts", "end_ts", "seed", "rules", "bot_id", "history"
# and "bars" (a `bars.Source`).
Opening = dict[str, Any]
# What a signal is about: a market's id and "", or "" and an event, or neither.
Subject = tuple[str, str]
WHOLE_TAPE: Subject = ("", "")


def plain(value: object) -> object:
    """A field as JSON can carry it. Any type but a number or text gives a rejected value."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value[: MAX_TEXT + 1]
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        return plain(value.item())  # type: ignore[attr-defined]
    if isinstance(value, numbers.Integral):
        return max(-(10**18), min(int(value), 10**18))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return float(value)
    return [str(value) if isinstance(value, float) else type(value).__name__]


def as_written(value: Any) -> object:
    """As `plain`, but numpy's short floats lose their noise: a float32 0.42 is 0.41999998."""
    result = plain(value)
    if type(result) is float and type(value).__module__ == "numpy" and not result.is_integer():
        # A float32 holds 6 digits for certain, and a float16 only its own shortest spelling.
        if value.itemsize == 4:
            return float(f"{result:.6g}") if abs(result) < 1e5 else result
        if value.itemsize == 2:
            return float(str(value))
    return result


def encoder(default: Callable[[Any], object]) -> Callable[[Any], str]:
    """Compact ASCII JSON, with no NaN or infinity."""
    return json.JSONEncoder(
        separators=(",", ":"), allow_nan=False, check_circular=False, default=default
    ).encode


encode = encoder(plain)

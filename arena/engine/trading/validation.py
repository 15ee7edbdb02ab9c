"""An order's fields, rounded and checked. They come from the bot, so any may be any JSON value."""

import math
from typing import Any

from arena.tape.block import GRID, STEPS

MAX_SIZE = 10**9
MAX_KEY = 64


class OrderRejected(Exception):
    def __init__(self, code: str, message: str) -> None:
        self.code = code
        self.message = message


def invalid(field: str, wanted: str, given: object) -> OrderRejected:
    # A value that JSON cannot carry arrives as a list holding its type's name: see `wire.plain`.
    shown = given[0] if isinstance(given, list) else repr(given)
    return OrderRejected("invalid_order", f"{field} must be {wanted}, not {shown:.40}")


def shares(size: Any) -> int:
    if type(size) is int and 0 < size <= MAX_SIZE:
        return size
    if type(size) in (int, float) and 0 < size < MAX_SIZE + 1:
        whole: int = math.floor(round(size, 6))
        if 1 <= whole <= MAX_SIZE:
            return whole
    raise invalid("size", f"from 1 to {MAX_SIZE:,} shares", size)


def on_grid(price: Any, buying: bool, field: str = "limit") -> int:
    """In millionths, rounded in the bot's favour."""
    if type(price) is float and 0 < price < 1:
        exact = price * STEPS
        steps = int(exact + 0.5)
        # Rounding to decimals is slow, and cannot matter this near a step.
        if not -4e-7 < exact - steps < 4e-7:
            steps = (math.floor if buying else math.ceil)(round(exact, 6))
        if 0 < steps < STEPS:
            return steps * GRID
    raise invalid(field, "from 0.0001 to 0.9999", price)


def lifetime(ttl: Any, longest: float = math.inf) -> int:
    if type(ttl) in (int, float) and 0 <= ttl <= longest and ttl % 1 == 0:
        return int(ttl)
    span = "0 or more" if longest == math.inf else f"from 0 to {longest:,}"
    raise invalid("ttl", f"a whole number of seconds, {span}", ttl)


def check_choices(side: Any, outcome: Any, key: Any) -> None:
    if side != "buy" and side != "sell":
        raise invalid("side", '"buy" or "sell"', side)
    if outcome != "yes" and outcome != "no":
        raise invalid("outcome", '"yes" or "no"', outcome)
    if key is not None and (type(key) is not str or len(key) > MAX_KEY):
        raise invalid("key", f"a string of at most {MAX_KEY} characters", key)

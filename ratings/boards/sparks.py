"""The few points behind a board's sparkline."""

from collections.abc import Sequence
from typing import TypeVar

POINTS = 24

Value = TypeVar("Value")


def thin(values: Sequence[Value]) -> list[Value]:
    """Evenly spaced values, the first and last among them."""
    if len(values) <= POINTS:
        return list(values)
    return [values[round(step * (len(values) - 1) / (POINTS - 1))] for step in range(POINTS)]

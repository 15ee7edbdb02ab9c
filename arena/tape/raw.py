"""Rows before cleaning, as a file or feed gives them: in dollars, with NaN for an empty cell."""

import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import MAX_MARKET_ID, STEPS
from zorlek.lib.errors import InputError

VALUES = ("bid", "ask", "last", "size", "bid_size", "ask_size", "payout")
RAW = np.dtype([("ts", "f8"), ("market", "u2"), *((name, "f8") for name in VALUES)])
MAX_SIZE = 1e15
MAX_TS = 10**11  # the year 5138; a larger number is in another unit

Raw = NDArray[np.void]
Floats = NDArray[np.float64]


def check(rows: Raw, place: Callable[[int], str]) -> None:
    """Refuse the first impossible value. `place` names a row from its position."""
    ts, size, payout = rows["ts"], rows["size"], rows["payout"]
    tests = [
        ("ts", ~((ts >= 0) & (ts < MAX_TS)), "a time in Unix seconds"),
        ("size", (size < 0) | (size > MAX_SIZE), "from 0 to 10^15"),
        ("payout", (payout < 0) | (payout > 1) | _off_grid(payout), "from 0 to 1, to 4 decimals"),
    ]
    for name in ("bid", "ask", "last"):
        tests.append((name, (rows[name] < 0) | (rows[name] > 1), "a price from 0 to 1"))
    for name in ("bid_size", "ask_size"):
        depth = rows[name]
        tests.append((name, (depth < 0) | (depth > MAX_SIZE) & (depth < np.inf), "from 0 to 10^15"))
    faults = [(int(bad.argmax()), name, wanted) for name, bad, wanted in tests if bad.any()]
    if faults:
        row, name, wanted = min(faults, key=lambda fault: fault[0])
        raise InputError(f"{place(row)}: {name} is {rows[name][row]:.15g}, but must be {wanted}.")


def empty_rows(count: int) -> Raw:
    rows = np.zeros(count, RAW)
    for name in VALUES:
        rows[name] = np.nan
    return rows


def _off_grid(prices: Floats) -> NDArray[np.bool_]:
    # A thousandth of a step is float noise, even from a 32-bit float.
    steps: Floats = prices.clip(0, 1) * STEPS
    return np.abs(steps - np.rint(steps)) > 1e-3


def market_id(text: str) -> str:
    """`text`, if it can name a market on a page and in a terminal."""
    if not text:
        raise ValueError("is empty")
    if len(text) > MAX_MARKET_ID:
        raise ValueError(f"is longer than {MAX_MARKET_ID} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise ValueError("has a control character")
    return text

"""Signals: outside data, such as a forecast, that a tape publishes to every bot alike."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zorlek.lib.errors import InputError

MAX_SIGNALS = 1_000_000  # rows in one tape
MAX_NAMES = 100
MAX_NAME = 64
SCHEMA = pa.schema(
    [
        ("ts", pa.int64()),
        ("name", pa.string()),
        ("value", pa.float64()),
        ("market_id", pa.string()),
        ("event", pa.string()),
    ]
)


class Signal(NamedTuple):
    """A value that became known at second `ts`, for a market, an event or the whole tape."""

    ts: int
    name: str
    value: float
    market_id: str | None = None
    event: str | None = None


class Key(NamedTuple):
    """What a signal's value is about. "" is no market, or no event."""

    name: str
    market_id: str
    event: str


@dataclass(frozen=True, eq=False)
class Signals:
    """Rows in time order, with one for each second and key. Build them with `signals_of`."""

    keys: list[Key]  # sorted
    ts: NDArray[np.int64]
    key: NDArray[np.intp]  # the position of its key in `keys`
    value: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.ts)

    def __iter__(self) -> Iterator[Signal]:
        for ts, key, value in zip(
            self.ts.tolist(), self.key.tolist(), self.value.tolist(), strict=True
        ):
            name, market_id, event = self.keys[key]
            yield Signal(ts, name, value, market_id or None, event or None)

    @property
    def names(self) -> list[str]:
        return sorted({key.name for key in self.keys})

    def published(self, start: int, stop: int) -> "Signals":
        """The rows from second `start` up to but not including `stop`."""
        rows = slice(*self.ts.searchsorted([start, stop]))
        return Signals(self.keys, self.ts[rows], self.key[rows], self.value[rows])

    def between(self, first_ts: int, last_ts: int) -> "Signals":
        """The rows of these seconds, with each key's latest earlier value moved to `first_ts`."""
        kept = self.ts <= last_ts
        ts = np.maximum(self.ts[kept], first_ts)
        return _ordered(self.keys, ts, self.key[kept], self.value[kept])

    def where(self, wanted: Callable[[Key], bool]) -> "Signals":
        kept = np.array([wanted(key) for key in self.keys], bool)[self.key]
        return _ordered(self.keys, self.ts[kept], self.key[kept], self.value[kept])

    def to_table(self) -> pa.Table:
        name, market_id, event = (
            pa.array([key[place] or None for key in self.keys], pa.string()).take(self.key)
            for place in range(3)
        )
        return pa.table([self.ts, name, self.value, market_id, event], schema=SCHEMA)


def signals_of(
    rows: Iterable[Signal], place: Callable[[int], str] = lambda at: f"Signal {at + 1}"
) -> Signals:
    """From rows in any order. Of two for one second and key, the later stands.

    `place` names a row that is refused, from its position.
    """
    numbers: dict[Key, int] = {}
    names: set[str] = set()
    seconds, keys, values = [], [], []
    for at, (ts, name, value, market_id, event) in enumerate(rows):
        key = Key(name, market_id or "", event or "")
        try:
            if key not in numbers:
                names.add(name)
                _check(key, len(names))
            if not math.isfinite(value):
                raise ValueError("its value must be a number")
            if at == MAX_SIGNALS:
                raise ValueError(f"a tape has at most {MAX_SIGNALS:,} signal rows")
        except ValueError as error:
            raise InputError(f"{place(at)}: {error}.") from error
        seconds.append(ts)
        keys.append(numbers.setdefault(key, len(numbers)))
        values.append(value + 0.0)  # adding 0 turns -0.0 into 0.0
    ordered = sorted(numbers)
    rank = np.argsort([numbers[key] for key in ordered])
    return _ordered(ordered, np.array(seconds, np.int64), rank[keys], np.array(values, np.float64))


def from_table(table: pa.Table) -> Signals:
    """The reverse of `Signals.to_table`."""
    columns = (table[name].to_pylist() for name in SCHEMA.names)
    return signals_of(map(Signal._make, zip(*columns, strict=True)))


def _check(key: Key, names: int) -> None:
    if not 0 < len(key.name) <= MAX_NAME or not key.name.isprintable():
        raise ValueError(f"its name must have from 1 to {MAX_NAME} printable characters")
    if key.market_id and key.event:
        raise ValueError("a signal is for a market or for an event, not for both")
    if names > MAX_NAMES:
        raise ValueError(f"a tape's signals have at most {MAX_NAMES} names")


def _ordered(
    keys: list[Key], ts: NDArray[np.int64], key: NDArray[np.intp], value: NDArray[np.float64]
) -> Signals:
    order = np.lexsort((key, ts))
    ts, key, value = ts[order], key[order], value[order]
    final = np.ones(len(ts), bool)
    final[:-1] = (ts[1:] != ts[:-1]) | (key[1:] != key[:-1])
    used, key = np.unique(key[final], return_inverse=True)
    return Signals([keys[number] for number in used], ts[final], key, value[final])


NO_SIGNALS = signals_of([])

"""A run's state between two seconds, as JSON, from which it goes on to the same journal.

Every attribute of the engine's parts is saved unless REBUILT lists it, so a new one cannot be
forgotten. An attribute that an older snapshot lacks keeps the value that its constructor gave it.
"""

import json
import zlib
from array import array
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from arena.engine.calls.driver import BotDriver
from arena.engine.calls.losses import Losses
from arena.engine.calls.reply_budget import ReplyBudget
from arena.engine.calls.shown_markets import Shown, ShownMarkets
from arena.engine.desk.account import Deal, DeskAccount, Offer
from arena.engine.desk.log import DeskLog
from arena.engine.journal import Journal
from arena.engine.run import Run
from arena.engine.simulator import Simulator
from arena.engine.trading.account import Account, Fill, Position
from arena.engine.trading.book import Book
from arena.engine.trading.broker import Broker
from arena.engine.trading.event_ledger import EventLedger, Holding
from arena.engine.trading.orders import RestingOrder
from arena.engine.trading.valuations import Valuations
from arena.engine.window import TapePlace
from zorlek.sdk.compiled import attributes
from zorlek.sdk.history import History

FORMAT = 1

# The engine's parts, each with the attributes that its constructor or the next window makes again.
REBUILT: dict[type, set[str]] = {
    Run: {"rules", "_tape", "_blocks", "_block", "_window", "_calls", "_played", "_latest_call"},
    BotDriver: {"player", "_opening", "_fast_until"},
    ShownMarkets: {"_signals", "_events", "_entries", "_payouts"},
    Simulator: {"due", "_markets", "_fixed", "_resolutions", "_outages"},
    Account: {"_write", "_quoted"},
    Book: {"window", "stop", "ids", "facts", "_search_keys"},
    Broker: {"_taker_fee", "_maker_fee", "_market_fees", "_model", "_highest_bid", "_lowest_ask"},
    DeskAccount: set(),
    DeskLog: set(),
    EventLedger: {"_markets"},
    Journal: {"unlinked", "head"},
    Losses: {"_max_share"},
    ReplyBudget: {"_enforced"},
    Valuations: {"_rules"},
}
# The objects that the parts hold.
RECORDS = (Position, RestingOrder, History, Holding)
TUPLES = (Fill, Offer, Deal, TapePlace, Shown)
_BY_NAME: dict[str, Any] = {kind.__name__: kind for kind in (*RECORDS, *TUPLES)}
_SCALARS = {type(None), bool, int, float, str}


class Unusable(Exception):
    """The snapshot is damaged, or another release wrote it in a shape that this one lacks."""


def save(run: Run, desk_log: DeskLog) -> bytes:
    """The run must have completed a second, and its progress and the log's must have been taken."""
    encode = _Encoder().encode
    parts = {
        path: {name: encode(value) for name, value in _state_of(part).items()}
        for path, part in _parts(run, desk_log)
    }
    document = {"format": FORMAT, "parts": parts, "place": encode(run.tape_place())}
    return json.dumps(document, separators=(",", ":"), check_circular=False).encode()


class Snapshot:
    """It can be loaded once."""

    def __init__(self, data: bytes) -> None:
        try:
            document = json.loads(data, object_hook=_Decoder().decode)
            if document["format"] != FORMAT:
                raise Unusable("It was written by a newer release of Zorlek.")
            self._parts, self._place = document["parts"], document["place"]
            self.engine: int = self._parts["run"]["engine"]
            self.desk_id: str | None = self._parts["run"]["desk_id"]
            self.shown_rules: list[str] = self._parts["run"].get("shown_rules", [])
            self.desk_log_size: int = self._parts["desk_log"]["size"]
        except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
            raise Unusable(f"It cannot be read: {error!r}") from error

    def load(self, run: Run, desk_log: DeskLog) -> None:
        """Into a new run with this snapshot's engine, desk id and shown rules, and a new log."""
        run.take()  # drops its start record
        parts = dict(_parts(run, desk_log))
        for path, state in self._parts.items():
            if unknown := set(state) - set(attributes(parts[path]) if path in parts else ()):
                raise Unusable(f"This release has no {path}.{min(unknown)}.")
            for name, value in state.items():
                setattr(parts[path], name, value)
        run.continue_from(self._place)


def _parts(run: Run, desk_log: DeskLog) -> Iterator[tuple[str, Any]]:
    """Each part once, by the shortest path of attributes that leads to it."""
    found: list[tuple[str, Any]] = [("run", run), ("desk_log", desk_log)]
    for path, part in found:
        yield path, part
        for name, value in sorted(attributes(part).items()):
            if type(value) in REBUILT and not any(value is known for _, known in found):
                found.append((f"{path}.{name}", value))


def _state_of(part: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in attributes(part).items()
        if name not in REBUILT[type(part)] and type(value) not in REBUILT
    }


class _Encoder:
    """What JSON lacks becomes `{"$": [kind, content]}`. A repeated object becomes its index."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is list:
            return self._each(value)
        return {"$": self._tagged(kind, value)}

    def _each(self, values: Any) -> list[Any]:
        return [value if type(value) in _SCALARS else self.encode(value) for value in values]

    def _tagged(self, kind: type, value: Any) -> tuple[str, Any]:
        if kind is tuple or kind is set:
            return kind.__name__, self._each(value)
        if kind is dict or kind is Counter:
            return kind.__name__, [self._each(value), self._each(value.values())]
        if kind is bytes:
            return "bytes", b64encode(value).decode()
        if kind is np.ndarray:
            return "ndarray", [value.dtype.name, value.tolist()]
        if kind is bytearray:
            return "bytearray", b64encode(zlib.compress(value)).decode()
        if kind not in RECORDS and kind not in TUPLES:
            raise TypeError(f"A snapshot cannot hold a {kind.__name__}. List it in snapshot.py.")
        if id(value) in self._numbers:
            return "again", self._numbers[id(value)]
        if kind in TUPLES:
            content: Any = self._each(value)
        else:
            content = {name: self.encode(each) for name, each in attributes(value).items()}
        self._numbers[id(value)] = len(self._numbers)
        return kind.__name__, content


_PLAIN: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "dict": lambda pair: dict(zip(*pair, strict=True)),
    "Counter": lambda pair: Counter(dict(zip(*pair, strict=True))),
    "bytes": b64decode,
    "bytearray": lambda text: bytearray(zlib.decompress(b64decode(text))),
    "ndarray": lambda pair: np.array(pair[1], pair[0]),
    "array": lambda pair: array(*pair),  # only in checkpoint 1
}


class _Decoder:
    def __init__(self) -> None:
        self._objects: list[Any] = []

    def decode(self, value: dict[str, Any]) -> Any:
        if "$" not in value:
            return value
        name, content = value["$"]
        if name in _PLAIN:
            return _PLAIN[name](content)
        if name == "again":
            return self._objects[content]
        kind = _BY_NAME[name]
        if kind in TUPLES:
            made = kind(*content)
        else:
            made = kind.__new__(kind)
            for attribute, each in content.items():
                setattr(made, attribute, each)
        self._objects.append(made)
        return made

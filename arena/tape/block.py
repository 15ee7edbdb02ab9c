"""The core tape types: blocks of cleaned rows, the sources that yield them, and their origin."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from arena.tape.signals import Signals
from seasons.rules import DAY, ONE

GRID = 100  # prices are whole millionths on a grid of 0.0001
STEPS = ONE // GRID
MAX_SPREAD = 100_000  # the widest book that still has a midpoint
UNRESOLVED = -1
MAX_MARKETS = 50_000
MAX_OPEN_MARKETS = 500  # of a rolling tape, at any one second
MAX_STEP = DAY
MAX_FEE_RATE = 0.5
MAX_MARKET_ID = 200
MAX_DAYS = 3_650
MAX_ROWS = 65_536  # in one block
COLUMNS = ("ts", "market", "mark", "bid", "ask", "last", "size", "bid_size", "ask_size", "payout")


@dataclass(frozen=True)
class Origin:
    simulated: bool = False
    source: str = ""  # where the prices came from, with their credit
    filled_in: tuple[str, ...] = ()  # what the source lacked and was assumed, such as "spread"
    spread: float | None = None  # the assumed spread, in dollars

    @property
    def notes(self) -> list[str]:
        """The source and each assumption, as sentences."""
        return [*filter(None, [self.source]), *map(self._assumption, self.filled_in)]

    def _assumption(self, name: str) -> str:
        if name == "spread" and self.spread is not None:
            return (
                f"The spread of {self.spread:g} is assumed: the source has one price, "
                "and no bid or ask."
            )
        return f"Assumed, since the source lacks it: {name}."


SIMULATED = Origin(simulated=True)
# Stored tapes are recognised by this sentence in their source, so it must not change.
SECRET_SEED = "Simulated from a random 128-bit seed, which was not kept."


class MarketInfo(NamedTuple):
    question: str = ""
    outcomes: tuple[str, ...] = ()
    end_ts: int | None = None
    event: str | None = None  # the id that the markets of one event share
    exclusive: bool | None = None  # at most one market of that event pays
    tick_size: float | None = None  # the venue's price step, in dollars
    series: str | None = None  # the line of short markets that it belongs to
    fee_rate: float | None = None  # the venue's taker rate, on p(1 - p)


def event_of(market_id: str, markets: Mapping[str, MarketInfo]) -> str:
    """A market that is in no event counts as its own."""
    return markets[market_id].event or market_id


@dataclass(frozen=True)
class Block:
    """Every row of the seconds `first_ts` to `last_ts`, perhaps none.

    Rows are in order of time and then of market number, one per second and market. A market has
    none after its payout. A payout row has no quotes, and its mark is the payout.
    """

    first_ts: int
    last_ts: int
    ts: NDArray[np.int64]
    market: NDArray[np.uint16]  # the position of its id in the tape's `markets`
    mark: NDArray[np.int32]
    bid: NDArray[np.int32]  # 0 when missing
    ask: NDArray[np.int32]  # ONE when missing
    last: NDArray[np.float64]  # in dollars; NaN before the first trade
    size: NDArray[np.float64]  # 0 before the first trade
    bid_size: NDArray[np.float64]  # infinite when unknown; 0 when the side is missing
    ask_size: NDArray[np.float64]
    payout: NDArray[np.int32]  # UNRESOLVED, or millionths per YES share

    def __len__(self) -> int:
        return len(self.ts)

    def between(self, first_ts: int, last_ts: int) -> "Block":
        """The part that covers these seconds, sharing this block's memory."""
        start, stop = self.ts.searchsorted([first_ts, last_ts + 1])
        columns = {name: getattr(self, name)[start:stop] for name in COLUMNS}
        return replace(self, first_ts=first_ts, last_ts=last_ts, **columns)


class TapeSource(Protocol):
    """What a run reads: a file, or a season's chunks in the store."""

    @property
    def first_ts(self) -> int: ...

    @property
    def last_ts(self) -> int:
        """The last second that the tape has or, while it is being recorded, will have."""

    @property
    def markets(self) -> Mapping[str, MarketInfo]:
        """Every market so far. Its position here is its number in a block, and means no more.

        On a tape that is being recorded, this same mapping gains a market at its end before
        `blocks` yields that market's first row.
        """

    @property
    def step(self) -> int:
        """The finest spacing of its prices, in seconds. The grid starts at `first_ts`."""

    @property
    def signals(self) -> Signals: ...

    @property
    def origin(self) -> Origin: ...

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        """Gapless blocks from second `since` to the last sealed second.

        Each has at most MAX_ROWS rows and lies within one UTC day.
        """


class Described:
    """A finished tape with these market facts and, where given, this origin, step and signals."""

    def __init__(
        self,
        source: TapeSource,
        known: Mapping[str, MarketInfo],
        origin: Origin | None = None,
        *,
        step: int | None = None,
        signals: Signals | None = None,
    ) -> None:
        self.first_ts, self.last_ts = source.first_ts, source.last_ts
        self.markets = {name: known.get(name, info) for name, info in source.markets.items()}
        self.origin = origin or source.origin
        self.step = step or source.step
        self.signals = signals_within(self, source.signals if signals is None else signals)
        self.blocks = source.blocks


def round_up(seconds: int, step: int) -> int:
    """To a multiple of a tape's step."""
    return seconds + -seconds % step


def signals_within(tape: TapeSource, signals: Signals) -> Signals:
    """The signals a bot could see on this tape: in its seconds, for its markets and events."""
    markets = {"", *tape.markets}
    events = {"", *(info.event for info in tape.markets.values())}
    seen = signals.where(lambda key: key.market_id in markets and key.event in events)
    return seen.between(tape.first_ts, tape.last_ts)

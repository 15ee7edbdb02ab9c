"""What `on_tick` is given. All but the clock and the ticks is built only when it is read."""

import random
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from zorlek.sdk.bars import Bar, Bars
from zorlek.sdk.history import DEPTH, History
from zorlek.sdk.orders import Order
from zorlek.sdk.plots import Plotted
from zorlek.sdk.records import Fill, Market, Offer, OpenOrder, Position, Rejection, Rules, Tick
from zorlek.sdk.wire import MAX_TEXT, ONE, WHOLE_TAPE, Subject


class LookaheadError(Exception):
    """The bot asked for a tick later than the clock. Catching this does not undo it."""


class AccountView(NamedTuple):
    """The account at one call, in the wire's form: amounts in millionths, records as tuples."""

    cash: int
    reserved: int
    positions: dict[str, Any]
    orders: list[Any]
    remaining: dict[int, int]  # by serial, for orders filled since `orders` was sent
    fills: list[Any]
    rejections: list[Any]


@dataclass(frozen=True)
class Context:
    """The part of the state that seldom or never changes."""

    end_ts: int
    seed: int
    rng: random.Random
    rules: Rules
    bot_id: str
    markets: dict[str, Market]
    offers: list[Any]
    own_offers: list[Any]
    said: list[str]
    bars: Bars
    plotted: Plotted
    clock: Callable[[], int]
    on_lookahead: Callable[[str], None]
    signals: dict[Subject, dict[str, float]] | None = None


class State:
    """One call's view of the markets and the account. It stays as it is if the bot keeps it."""

    __slots__ = ("_account", "_calls", "_context", "_history", "ticks", "ts")

    def __init__(
        self, ts: int, ticks: dict[str, Tick], view: AccountView, context: Context, history: History
    ) -> None:
        self.ts = ts
        self.ticks = ticks
        self._account = view
        self._context = context
        self._history = history
        self._calls = len(history.calls)

    def __hash__(self) -> int:
        return self.ts

    def __repr__(self) -> str:
        return f"State(ts={self.ts}, cash={self.cash:.2f}, equity={self.equity:.2f})"

    @property
    def end_ts(self) -> int:
        return self._context.end_ts

    @property
    def rules(self) -> Rules:
        return self._context.rules

    @property
    def seed(self) -> int:
        return self._context.seed

    @property
    def rng(self) -> random.Random:
        return self._context.rng

    @property
    def markets(self) -> Mapping[str, Market]:
        return self._context.markets.copy()

    def signal(self, name: str, market_id: str | None = None) -> float | None:
        """A signal's latest value for that market, else for its event, else for the whole tape."""
        signals, market = self._context.signals or {}, self._context.markets.get(market_id or "")
        event = market.event if market else None
        for subject in ((market_id or "", ""), ("", event or ""), WHOLE_TAPE):
            if (values := signals.get(subject)) and name in values:
                return values[name]
        return None

    @property
    def cash(self) -> float:
        return self._account.cash / ONE

    @property
    def free_cash(self) -> float:
        """Cash that no open order or offer has reserved."""
        return (self._account.cash - self._account.reserved) / ONE

    @property
    def equity(self) -> float:
        total = self._account.cash
        for market_id, (yes, no, _, _, _) in self._account.positions.items():
            mark = round(self.ticks[market_id].mid * ONE)
            total += yes * mark + no * (ONE - mark)
        return total / ONE

    def position(self, market_id: str) -> Position:
        held = self._account.positions.get(market_id)
        if held is None:
            return Position()
        yes, no, reserved_yes, reserved_no, cost = held
        return Position(yes, no, yes - reserved_yes, no - reserved_no, cost / ONE)

    @property
    def open_orders(self) -> list[OpenOrder]:
        """Oldest first."""
        left, shown = self._account.remaining, []
        for fields in self._account.orders:
            serial, market_id, side, outcome, limit, size, key, expires_at, queue = fields
            if remaining := left.get(serial, size):
                price = limit / ONE
                shown.append(
                    OpenOrder(market_id, side, outcome, price, remaining, key, expires_at, queue)
                )
        return shown

    @property
    def fills(self) -> list[Fill]:
        """Since the last call."""
        return [
            Fill(ts, market_id, side, outcome, size, price / ONE, fee / ONE, role, key)
            for ts, market_id, side, outcome, size, price, fee, role, key in self._account.fills
        ]

    @property
    def rejections(self) -> list[Rejection]:
        """Since the last call."""
        return [
            Rejection(Order._make(map(_hashable, fields)), code, message)
            for fields, code, message in self._account.rejections
        ]

    def history(self, market_id: str, n: int) -> list[Tick]:
        """The ticks shown in the last `n` calls (up to 3,600), oldest first, this one's too."""
        if not self._has_past(market_id):
            return []
        start = max(0, self._calls - min(int(n), DEPTH))
        shown = self._history.shown(start, self._calls)
        return [ticks[market_id] for ticks in shown if market_id in ticks]

    def tick_at(self, market_id: str, ts: float) -> Tick | None:
        """The tick shown at or before `ts`, within that history. A later `ts` disqualifies."""
        clock = self._context.clock()  # later than `self.ts` in a state that the bot has kept
        if ts > clock:
            sentence = f"The bot asked for the tick at {ts} while the clock read {clock}."
            self._context.on_lookahead(sentence)
            raise LookaheadError(sentence)
        if not self._has_past(market_id):
            return None
        oldest = max(0, self._calls - DEPTH)
        count = bisect_right(self._history.calls, ts, oldest, self._calls, key=itemgetter(0))
        return self._history.shown(count - 1, count)[0].get(market_id) if count > oldest else None

    def bars(self, market_id: str, seconds: int, n: int) -> list[Bar]:
        """The mark's bars in the last `n` finished periods (up to 1,000), oldest first.

        They come from every row of the tape, however seldom the bot is called.
        """
        if not self._has_past(market_id):
            return []
        return self._context.bars.finished(market_id, seconds, n, self.ts, self._context.clock())

    def plot(self, name: str, value: float | None) -> None:
        """Add a point to a chart that only the bot's team sees. None and NaN add nothing."""
        self._context.plotted.add(name, value)

    @property
    def bot_id(self) -> str:
        return self._context.bot_id

    @property
    def offers(self) -> list[Offer]:
        """Other bots' offers that this one may accept."""
        return self._open(self._context.offers)

    @property
    def own_offers(self) -> list[Offer]:
        """This bot's open offers, oldest first."""
        return self._open(self._context.own_offers)

    def say(self, text: str) -> None:
        """Post a line in an arena's chat. One a minute is shown, cut to 280 characters."""
        if not self._context.said:
            self._context.said.append(str(text)[:MAX_TEXT])

    def _has_past(self, market_id: str) -> bool:
        """A market that has left has no history or bars, even in a state that the bot kept."""
        is_latest = self.ts == self._context.clock()
        return market_id in self._context.markets and (is_latest or self._history.has(market_id))

    def _open(self, offers: list[Any]) -> list[Offer]:
        named = map(Offer._make, offers)
        return [o._replace(price=o.price / ONE) for o in named if o.expires_at > self.ts]


def _hashable(field: object) -> object:
    return str(field) if isinstance(field, list) else field

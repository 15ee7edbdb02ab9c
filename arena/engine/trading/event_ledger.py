"""A bot's PnL and risk, event by event: the inputs of the luck figure's t-statistic.

docs/scoring.md gives the method. The ledger reads fills in batches, behind the broker, so that
the broker's loop stays as it is. Cash is in millionths, and variances in dollars squared.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from arena.engine.results import LedgerTotals
from arena.engine.trading.account import Account, Fill
from arena.engine.trading.book import Book
from arena.tape.block import UNRESOLVED, MarketInfo, event_of
from seasons.rules import DAY, ONE


class Holding:
    """One market's trades, with a NO share counted as a dollar less a YES share."""

    def __init__(self) -> None:
        self.shares = self.cash = 0
        self.payout: int | None = None
        self.paid_at = 0


class EventLedger:
    def __init__(self, account: Account, book: Book, markets: Mapping[str, MarketInfo]) -> None:
        self.fills = 0  # how many it has read
        self._account, self._book, self._markets = account, book, markets
        self._read = 0  # of `account.fills`
        self._open: dict[str, dict[str, Holding]] = {}  # by event, and then by market
        self._paid: dict[str, int] = {}  # PnL by market, since it was last taken
        self._spread = 0
        self._variance = self._largest_variance = 0.0
        self._closed_events = 0
        self._closed_pnl = self._closed_squares = 0.0

    def read_fills(self) -> None:
        """Call this before the book moves to another window, which lacks these fills' marks."""
        fills = self._account.fills[self._read :]
        self._read += len(fills)
        self.fills += len(fills)
        for ts, in_second in groupby(fills, attrgetter("ts")):
            by_event = defaultdict(list)
            for fill in in_second:
                by_event[event_of(fill.market_id, self._markets)].append(fill)
            stop = self._book.window.stop_after(ts)
            for event, in_event in by_event.items():
                self._post(self._open.setdefault(event, {}), in_event, stop)

    def pay_out(self, ts: int, market_id: str, payout: int) -> None:
        self.read_fills()
        if holding := self._open.get(event_of(market_id, self._markets), {}).get(market_id):
            holding.payout, holding.paid_at = payout, ts
            self._paid[market_id] = holding.cash + holding.shares * payout
            if not self._markets[market_id].event:
                self._close(market_id)

    def close_events(self, ts: int) -> None:
        """Reduce each event that is over to its totals, so that the ledger does not grow.

        An event may still gain markets, so it is over a day after its last payout.
        """
        self.read_fills()
        over = [
            event
            for event, holdings in self._open.items()
            if all(h.payout is not None and h.paid_at <= ts - DAY for h in holdings.values())
        ]
        trading = self._events_trading() if over else set()
        for event in over:
            if event not in trading:
                self._close(event)

    def take_paid(self) -> dict[str, int]:
        """The PnL of each newly paid market. The caller must then empty `account.fills`."""
        self.read_fills()
        paid, self._paid, self._read = self._paid, {}, 0
        return paid

    def totals(self) -> LedgerTotals:
        self.read_fills()
        total, squares, variance = self._closed_pnl, self._closed_squares, self._variance
        for holdings in self._open.values():
            pnl, still_at_risk = self._value(holdings)
            total, squares, variance = total + pnl, squares + pnl * pnl, variance - still_at_risk
        return LedgerTotals(
            t=t_statistic(total, squares, variance, self._largest_variance),
            events=self._closed_events + len(self._open),
            variance=variance,
            largest_variance=self._largest_variance,
            spread=self._spread,
            open_pnl={
                market_id: held.cash + held.shares * self._book.mark(market_id, self._book.stop)
                for holdings in self._open.values()
                for market_id, held in holdings.items()
                if held.payout is None
            },
        )

    def _post(self, holdings: dict[str, Holding], fills: Sequence[Fill], stop: int) -> None:
        """One event's fills of one second, whose rows end at `stop`."""
        for fill in fills:
            if fill.market_id not in holdings:
                holdings[fill.market_id] = Holding()
        marks = self._marks(holdings, stop)
        before = self._variance_of(holdings, marks)
        for _, market_id, side, outcome, size, price, fee, _, _ in fills:
            shares = size if (side == "buy") == (outcome == "yes") else -size
            yes_price = price if outcome == "yes" else ONE - price
            holding = holdings[market_id]
            holding.shares += shares
            holding.cash -= shares * yes_price + fee
            self._spread += shares * (marks[market_id] - yes_price)
        after = self._variance_of(holdings, marks)
        self._variance += after - before
        self._largest_variance = max(self._largest_variance, after)

    def _close(self, event: str) -> None:
        pnl, variance = self._value(self._open.pop(event))
        self._closed_events += 1
        self._closed_pnl += pnl
        self._closed_squares += pnl * pnl
        self._variance -= variance

    def _marks(self, holdings: Mapping[str, Holding], stop: int) -> dict[str, int]:
        return {
            market_id: self._book.mark(market_id, stop) if held.payout is None else held.payout
            for market_id, held in holdings.items()
        }

    def _value(self, holdings: Mapping[str, Holding]) -> tuple[float, float]:
        """An event's PnL in dollars, and its variance, at the latest marks."""
        marks = self._marks(holdings, self._book.stop)
        pnl = sum(held.cash + held.shares * marks[name] for name, held in holdings.items())
        return pnl / ONE, self._variance_of(holdings, marks)

    def _variance_of(self, holdings: Mapping[str, Holding], marks: Mapping[str, int]) -> float:
        held = [(each.shares, marks[name] / ONE) for name, each in holdings.items() if each.shares]
        return event_variance(held, all(self._markets[name].exclusive for name in holdings))

    def _events_trading(self) -> set[str]:
        book, window = self._book, self._book.window
        return {
            event_of(book.ids[window.market[row]], self._markets)
            for row in window.latest(book.stop).tolist()
            if window.payout[row] == UNRESOLVED
        }


def event_variance(held: Sequence[tuple[int, float]], is_exclusive: bool) -> float:
    """From the net YES shares and the mark of each market in which the bot holds any."""
    if not is_exclusive:  # as if they all moved together
        deviation = 0.0
        for shares, p in held:
            deviation += abs(shares) * math.sqrt(p * (1 - p))
        return deviation * deviation
    chance = total = squares = 0.0
    for shares, p in held:
        chance, total, squares = chance + p, total + shares * p, squares + shares * shares * p
    scale = max(1.0, chance)
    mean = total / scale
    return squares / scale - mean * mean


def t_statistic(total: float, squares: float, variance: float, largest_variance: float) -> float:
    """`total` and `squares` are the sums of the events' PnL and of its square."""
    risk = max(squares, variance) + largest_variance
    return total / math.sqrt(risk) if risk > 0 else 0.0

"""Which markets and signals a bot is shown: each from its first row, and never earlier.

A market of a series leaves after the first call that shows its payout.
"""

from bisect import bisect_right
from typing import Any, NamedTuple

from arena.engine.trading.book import Book
from arena.engine.window import NEVER, Window
from arena.tape.signals import Signals
from zorlek.sdk.wire import WHOLE_TAPE, Subject


class Shown(NamedTuple):
    number: int  # in the tape
    serial: int  # its number in messages to the bot, by order of entry
    entered_ts: int


class ShownMarkets:
    def __init__(self, book: Book, signals: Signals, first_ts: int) -> None:
        self.markets: dict[str, Shown] = {}
        self.leaving: list[str] = []  # the latest call showed their payouts
        self.ts = first_ts - 1  # of the latest update
        self._book = book
        self._signals = _StandingSignals(signals)
        self._events: set[str | None] = set()
        # The window's entries and payouts that the bot has yet to see, latest first.
        self._entries: list[tuple[int, str, Shown]] = []
        self._payouts: list[tuple[int, str]] = []

    def enter(self, window: Window) -> None:
        ids, facts, first = self._book.ids, self._book.facts, window.first_rows
        columns = (window.rows.market[first], window.serials(first), window.entry_times(first))
        entries = map(Shown._make, zip(*(each.tolist() for each in columns), strict=True))
        self._entries = sorted(
            (
                (e.entered_ts, ids[e.number], e)
                for e in entries
                if ids[e.number] not in self.markets
            ),
            reverse=True,
        )
        paid = ((window.ts[row], window.market[row]) for row in reversed(window.payout_rows()))
        self._payouts = [(ts, ids[n]) for ts, n in paid if facts[n].series and ts > self.ts]

    def next_change(self) -> int:
        """The first second at which a call needs an `update`."""
        if self.leaving:
            return self.ts + 1
        coming = (each[-1][0] for each in (self._entries, self._payouts) if each)
        return min(self._signals.next_ts(), *coming, NEVER)

    def update(self, ts: int, whole: bool) -> dict[str, Any]:
        """The markets and signals that changed since the last call, or all of them if `whole`."""
        self.ts = ts
        left = [self.markets.pop(market_id) for market_id in self.leaving]
        for each in left:
            self._book.window.drop(each.number)
        joined = {market_id: each for _, market_id, each in _pop_due(self._entries, ts)}
        self.markets |= joined
        self.leaving = [market_id for _, market_id in _pop_due(self._payouts, ts)]
        if whole:
            joined, left = self.markets, []
        news: dict[str, Any] = {}
        if joined or left:
            facts = self._book.facts
            news["joined"] = [(e.serial, name, *facts[e.number]) for name, e in joined.items()]
            news["left"] = [each.serial for each in left]
            self._events = set()
        if signals := self._signal_news(ts, joined, whole):
            news["signals"] = signals
        return news

    def _signal_news(
        self, ts: int, joined: dict[str, Shown], whole: bool
    ) -> dict[Subject, dict[str, float]]:
        standing, facts = self._signals.standing, self._book.facts
        subjects = self._signals.advance(ts)
        if not standing:
            return {}
        if not self._events:
            self._events = {facts[each.number].event or None for each in self.markets.values()}
        subjects += [WHOLE_TAPE] * whole
        for market_id, each in joined.items():
            subjects.append((market_id, ""))
            if event := facts[each.number].event:
                subjects.append(("", event))
        return {
            subject: standing[subject].copy()
            for subject in dict.fromkeys(subjects)
            if subject in standing
            and (subject == WHOLE_TAPE or subject[0] in self.markets or subject[1] in self._events)
        }


class _StandingSignals:
    """Each subject's latest values. They follow from the tape, so a snapshot leaves them out."""

    def __init__(self, signals: Signals) -> None:
        self.standing: dict[Subject, dict[str, float]] = {}
        self._signals, self._seconds = signals, signals.ts.data
        self._read = 0

    def next_ts(self) -> int:
        return self._seconds[self._read] if self._read < len(self._seconds) else NEVER

    def advance(self, ts: int) -> list[Subject]:
        """Take in the rows up to second `ts`, and return their subjects."""
        if ts < self.next_ts():
            return []
        signals, changed = self._signals, []
        rows = slice(self._read, bisect_right(self._seconds, ts))
        self._read = rows.stop
        for key, value in zip(
            signals.key[rows].tolist(), signals.value[rows].tolist(), strict=True
        ):
            name, market_id, event = signals.keys[key]
            self.standing.setdefault((market_id, event), {})[name] = value
            changed.append((market_id, event))
        return changed


def _pop_due(pending: list[Any], ts: int) -> list[Any]:
    due = []
    while pending and pending[-1][0] <= ts:
        due.append(pending.pop())
    return due

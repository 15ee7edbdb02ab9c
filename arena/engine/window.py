"""A span of tape, indexed so that a run's cost grows with its events and not its seconds.

Nothing here grows with the markets that have paid and left, or with those still to come.
"""

from bisect import bisect_right
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import COLUMNS, MAX_SPREAD, UNRESOLVED, Block
from arena.tape.coverage import OUTAGE, is_quoted, quote_changes
from seasons.rules import ONE

NEVER = 2**62


class TapePlace(NamedTuple):
    """All that a run needs to know of the tape that it has already read."""

    # By column, each market's latest row, with its `serial` and `entered_ts`. Empty at the start.
    rows: dict[str, NDArray[Any]]
    unquoted_since: int | None
    latest_call: int
    next_serial: int = 0


class Window:
    """Each market's latest row from before the block, followed by the block's rows.

    A position in it is called a `stop`: the number of rows that have been applied. A market's
    `serial` is its place in the order of entry. Bots get that, because gaps in the tape's own
    numbers would tell them of markets to come.
    """

    def __init__(self, block: Block, before: TapePlace) -> None:
        self.first_ts, self.last_ts = block.first_ts, block.last_ts
        columns = {name: np.ascontiguousarray(getattr(block, name)) for name in COLUMNS}
        if before.rows:
            columns = {n: np.concatenate([before.rows[n], each]) for n, each in columns.items()}
        rows = Block(block.first_ts, block.last_ts, **columns)
        self.rows: Block = rows
        self.opening = len(rows) - len(block)  # how many rows are from before the block
        # One element of a memoryview is read several times quicker than one of an array.
        self.ts, self.market, self.mark = rows.ts.data, rows.market.data, rows.mark.data
        self.bid, self.ask, self.payout = rows.bid.data, rows.ask.data, rows.payout.data
        self.bid_size, self.ask_size = rows.bid_size.data, rows.ask_size.data
        # With a character for each row's market, `rfind` gives a market's latest row.
        self.find = rows.market.astype("<u2").tobytes().decode("utf-16-le").rfind

        self.next_row, self.first_rows, self._owner = _link(rows.market)
        self._first_serial = before.next_serial
        self._serials = np.arange(len(self.first_rows)) + (before.next_serial - self.opening)
        self._entered_ts = rows.ts[self.first_rows]
        if self.opening:
            self._serials[: self.opening] = before.rows["serial"]
            self._entered_ts[: self.opening] = before.rows["entered_ts"]
        self._dropped = np.zeros(len(self.first_rows), bool)
        self.unquoted = self._unquoted_periods(before.unquoted_since)

    def stop_after(self, ts: int) -> int:
        return bisect_right(self.ts, ts)

    def latest(self, stop: int) -> NDArray[np.intp]:
        """The latest row of each market that has had one and is not dropped."""
        latest = np.flatnonzero(self.next_row[:stop] >= stop)
        return latest[~self._dropped[self._owner[latest]]]

    def drop(self, number: int) -> None:
        """Leave this market, which has paid, out of `latest` and out of later windows."""
        self._dropped[self._owner[self.find(chr(number))]] = True

    def serials(self, rows: NDArray[np.intp] | slice) -> NDArray[np.int64]:
        serials: NDArray[np.int64] = self._serials[self._owner[rows]]
        return serials

    def entry_times(self, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """The second of the first row that each of these rows' markets ever had."""
        times: NDArray[np.int64] = self._entered_ts[self._owner[rows]]
        return times

    def place_after(self, ts: int, latest_call: int) -> TapePlace:
        stop = self.stop_after(ts)
        latest = self.latest(stop)
        rows = {name: getattr(self.rows, name)[latest] for name in COLUMNS}
        return TapePlace(
            rows | {"serial": self.serials(latest), "entered_ts": self.entry_times(latest)},
            next((since for since, until in self.unquoted if since <= ts <= until), None),
            latest_call,
            self._first_serial + int(self.first_rows.searchsorted(stop)) - self.opening,
        )

    def has_midpoint(self, row: int) -> bool:
        bid, ask = self.bid[row], self.ask[row]
        return bid > 0 and ask < ONE and ask - bid <= MAX_SPREAD

    def payout_rows(self) -> list[int]:
        """Those from before the block too."""
        rows: list[int] = np.flatnonzero(self.rows.payout != UNRESOLVED).tolist()
        return rows

    def outages(self) -> set[int]:
        """The seconds at which a period without quotes becomes an outage."""
        seconds = ((since + OUTAGE - 1, until) for since, until in self.unquoted)
        return {ts for ts, until in seconds if self.first_ts <= ts <= min(until, self.last_ts)}

    def _unquoted_periods(self, since: int | None) -> list[tuple[int, int]]:
        """The first and last second of each period in which no market has a quote."""
        quoted = is_quoted(self.rows)
        before = np.zeros(len(self.first_rows), bool)
        before[: self.opening] = quoted[: self.opening]
        steady = before.copy()
        steady[self._owner[~quoted]] = False
        if steady.any():
            return []
        own_rows = replace(self.rows, market=self._owner).between(self.first_ts, self.last_ts)
        periods = []
        for ts, has_quote in quote_changes(own_rows, before, since is None):
            if has_quote and since is not None:
                periods.append((since, ts - 1))
            since = None if has_quote else ts
        return periods if since is None else [*periods, (since, NEVER)]


def _link(
    market: NDArray[np.uint16],
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint16]]:
    """Each row's next row of the same market, or the end; each market's first row, in order; and
    for each row, the place of its market in that order.
    """
    order = market.argsort(kind="stable")
    grouped = market[order]
    is_first = np.ones(len(market), bool)
    is_first[1:] = grouped[1:] != grouped[:-1]
    next_row = np.full(len(market), len(market))
    next_row[order[:-1]] = np.where(is_first[1:], len(market), order[1:])
    first_rows = order[is_first]
    owner = np.empty(len(market), np.uint16)
    owner[order] = first_rows.argsort().argsort()[is_first.cumsum() - 1]
    return next_row, np.sort(first_rows), owner

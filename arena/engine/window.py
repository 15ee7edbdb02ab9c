"""A span of tape, indexed so that a run's cost grows with its events and not its seconds."""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import COLUMNS, MAX_SPREAD, UNRESOLVED, Block
from arena.tape.coverage import OUTAGE, is_quoted, quote_changes
from seasons.rules import ONE

NEVER = 2**62
_FEW_MARKETS = 32  # up to this, searching backwards for each beats a pass over every row


class Window:
    """Each market's latest row from before the block, followed by the block's rows.

    A position in it is called a `stop`: the number of rows that have been applied.
    """

    def __init__(self, block: Block, markets: int, previous: "Window | None") -> None:
        self.first_ts, self.last_ts = block.first_ts, block.last_ts
        self.markets = markets
        columns = {name: getattr(block, name) for name in COLUMNS}
        if previous:
            kept = np.sort(previous.latest(len(previous.rows)))
            for name, column in columns.items():
                columns[name] = np.concatenate([getattr(previous.rows, name)[kept], column])
        columns = {name: np.ascontiguousarray(column) for name, column in columns.items()}
        rows = Block(block.first_ts, block.last_ts, **columns)
        self.rows: Block = rows
        self.opening = len(rows) - len(block)
        # One element of a memoryview is read several times quicker than one of an array.
        self.ts, self.market, self.mark = rows.ts.data, rows.market.data, rows.mark.data
        self.bid, self.ask, self.payout = rows.bid.data, rows.ask.data, rows.payout.data
        self.bid_size, self.ask_size = rows.bid_size.data, rows.ask_size.data
        # With a character for each row's market, `rfind` gives a market's latest row.
        self.find = rows.market.astype("<u2").tobytes().decode("utf-16-le").rfind
        self.unquoted = self._unquoted_periods(
            previous.unquoted_since if previous else block.first_ts
        )

    def stop_after(self, ts: int) -> int:
        return bisect_right(self.ts, ts)

    def latest(self, stop: int) -> NDArray[np.intp]:
        """The latest row of each market that has had one, in the markets' order."""
        if self.opening == self.markets <= _FEW_MARKETS:
            return np.array([self.find(chr(n), 0, stop) for n in range(self.markets)], np.intp)
        latest = np.full(self.markets, -1)
        latest[self.rows.market[:stop]] = np.arange(stop)
        return latest[latest >= 0]

    def has_midpoint(self, row: int) -> bool:
        bid, ask = self.bid[row], self.ask[row]
        return bid > 0 and ask < ONE and ask - bid <= MAX_SPREAD

    def first_row_times(self) -> list[int]:
        """The seconds at which a market has its first row."""
        if self.opening == self.markets:
            return []
        first = np.full(self.markets, -1)
        first[self.rows.market[::-1]] = np.arange(len(self.rows))[::-1]
        return [self.ts[row] for row in sorted(first.tolist()) if row >= self.opening]

    def resolutions(self) -> dict[int, list[int]]:
        """Each second's payout rows, in the markets' order."""
        paid = np.flatnonzero(self.rows.payout[self.opening :] != UNRESOLVED) + self.opening
        found: dict[int, list[int]] = {}
        for row in sorted(paid.tolist(), key=self.market.__getitem__):
            found.setdefault(self.ts[row], []).append(row)
        return found

    def outages(self) -> set[int]:
        """The seconds at which a period without quotes becomes an outage."""
        seconds = ((since + OUTAGE - 1, until) for since, until in self.unquoted)
        return {ts for ts, until in seconds if self.first_ts <= ts <= min(until, self.last_ts)}

    @property
    def unquoted_since(self) -> int | None:
        return self.unquoted[-1][0] if self.unquoted and self.unquoted[-1][1] == NEVER else None

    def _unquoted_periods(self, since: int | None) -> list[tuple[int, int]]:
        """The first and last second of each period in which no market has a quote."""
        rows = self.rows
        quoted = is_quoted(rows)
        steady = np.zeros(self.markets, bool)
        steady[rows.market[: self.opening]] = True
        steady[rows.market[~quoted]] = False
        if steady.any():
            return []
        before = np.zeros(self.markets, bool)
        before[rows.market[: self.opening]] = quoted[: self.opening]
        own_rows = rows.between(self.first_ts, self.last_ts)
        periods = []
        for ts, has_quote in quote_changes(own_rows, before, since is None):
            if has_quote and since is not None:
                periods.append((since, ts - 1))
            since = None if has_quote else ts
        return periods if since is None else [*periods, (since, NEVER)]

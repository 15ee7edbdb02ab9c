"""What a tape lacks: its outages, and whether it has any depth or trades."""

from dataclasses import dataclass, field

import numpy as np

from arena.tape.block import UNRESOLVED, Block, TapeSource
from arena.tape.cleaner import Flags
from seasons.rules import DAY, HOUR, MINUTE, ONE

OUTAGE = 60  # this many seconds in a row with no quote in any market are an outage


@dataclass
class Coverage:
    """Plain data, so that a live tape's can be stored and brought up to date."""

    first_ts: int
    through_ts: int
    quoted: list[bool]  # for each market, at `through_ts`
    unresolved: int
    unquoted_since: int | None  # None while any market has a quote
    past_outages: list[list[int]] = field(default_factory=list)
    has_depth: bool = False
    has_trades: bool = False

    def grow(self, markets: int) -> None:
        """The tape now has this many markets."""
        joined = max(0, markets - len(self.quoted))
        self.quoted += [False] * joined
        self.unresolved += joined

    def add(self, block: Block) -> None:
        quoted = np.array(self.quoted, bool)
        for ts, any_quote in quote_changes(block, quoted, self.unquoted_since is None):
            if any_quote:
                self.past_outages += self._outage_until(ts - 1)
            self.unquoted_since = None if any_quote else ts
        quoted[block.market] = is_quoted(block)
        self.quoted, self.through_ts = quoted.tolist(), block.last_ts
        self.unresolved -= int((block.payout != UNRESOLVED).sum())
        depths = np.concatenate([block.bid_size[block.bid > 0], block.ask_size[block.ask < ONE]])
        self.has_depth |= bool(np.isfinite(depths).any())
        self.has_trades |= bool(block.size.any())

    @property
    def outages(self) -> list[list[int]]:
        """The first and last second of each. Once every market has paid out, nothing is missing."""
        return self.past_outages + (self._outage_until(self.through_ts) if self.unresolved else [])

    @property
    def seconds(self) -> int:
        return self.through_ts - self.first_ts + 1

    @property
    def outage_seconds(self) -> int:
        return sum(last - first + 1 for first, last in self.outages)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.outages:
            notes.append(f"{self._outage_share()} outages, in which nothing can trade.")
        if not self.has_depth and self.outage_seconds < self.seconds:
            notes.append("It has no depth, so it does not say how many shares could have filled.")
        return notes

    def _outage_until(self, last_ts: int) -> list[list[int]]:
        since = self.unquoted_since
        return [[since, last_ts]] if since is not None and last_ts - since + 1 >= OUTAGE else []

    def _outage_share(self) -> str:
        units = ((DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes"))
        size, name = next((unit for unit in units if self.outage_seconds >= 2 * unit[0]), units[-1])
        lost, whole = round(self.outage_seconds / size), round(self.seconds / size)
        return f"{lost:,} of its {whole:,} {name} {'is lost to' if lost == 1 else 'are'}"


def coverage(source: TapeSource, so_far: Coverage | None = None) -> Coverage:
    """Reads the tape to its last sealed second, carrying on from `so_far` if that is given."""
    first_ts, markets = source.first_ts, len(source.markets)
    covered = so_far or Coverage(first_ts, first_ts - 1, [False] * markets, markets, first_ts)
    for block in source.blocks(covered.through_ts + 1):
        covered.grow(len(source.markets))
        covered.add(block)
    return covered


def is_quoted(rows: Block) -> Flags:
    return (rows.bid > 0) | (rows.ask < ONE)


def quote_changes(rows: Block, before: Flags, any_before: bool) -> list[tuple[int, bool]]:
    """The seconds at which the last quote goes (False) or the first comes back (True).

    `before` says which markets had a quote before these rows.
    """
    quoted, order = is_quoted(rows), rows.market.argsort(kind="stable")
    was_quoted = before[rows.market]
    follows = np.diff(rows.market[order]) == 0
    was_quoted[order[1:][follows]] = quoted[order[:-1][follows]]
    any_quote = before.sum() + np.cumsum(quoted) > np.cumsum(was_quoted)
    ends_second = np.diff(rows.ts, append=rows.last_ts + 1) > 0
    ts, any_quote = rows.ts[ends_second], any_quote[ends_second]
    changed = np.diff(any_quote, prepend=any_before)
    return list(zip(ts[changed].tolist(), any_quote[changed].tolist(), strict=True))

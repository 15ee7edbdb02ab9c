"""A tape as plain values to assert on."""

from typing import NamedTuple

from arena.tape.block import COLUMNS, UNRESOLVED
from seasons.rules import ONE


class Row(NamedTuple):
    """In dollars. A missing side, trade or payout is None."""

    ts: int
    market_id: str
    mid: float
    bid: float | None
    ask: float | None
    last: float | None
    size: float
    bid_size: float
    ask_size: float
    payout: float | None


def rows_of(source, blocks=None):
    ids, rows = list(source.markets), []
    for block in source.blocks() if blocks is None else blocks:
        columns = (getattr(block, name).tolist() for name in COLUMNS)
        for ts, market, mark, bid, ask, last, *sizes, payout in zip(*columns, strict=True):
            sides = (bid / ONE if bid else None, ask / ONE if ask < ONE else None)
            paid = None if payout == UNRESOLVED else payout / ONE
            last = last if last == last else None
            rows.append(Row(ts, ids[market], mark / ONE, *sides, last, *sizes, paid))
    return rows

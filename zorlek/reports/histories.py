"""Markets' price histories, built block by block from a tape, and their charts."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.tape.block import UNRESOLVED, Block, MarketInfo
from seasons.rules import ONE
from zorlek.reports.periods import MAX_POINTS, Periods, period_ends, width_for

SERIES_POINTS = 500  # fewer, since a tape has thousands of such markets

Chart = dict[str, Any]


@dataclass
class PriceHistory(Periods):
    """Its one column is the change in the mark. The other fields are from the latest row."""

    mark: int = 0
    bid: int = 0
    ask: int = ONE
    resolved_ts: int | None = None


def add_prices(
    histories: MutableMapping[int, PriceHistory], block: Block, markets: Sequence[MarketInfo]
) -> None:
    """Both `histories` and `markets` go by a market's number in the tape."""
    order = np.argsort(block.market, kind="stable")
    numbers, starts = np.unique(block.market[order], return_index=True)
    for number, rows in zip(numbers.tolist(), np.split(order, starts)[1:], strict=True):
        ts, last = block.ts[rows], rows[-1]
        points = SERIES_POINTS if markets[number].series else MAX_POINTS
        history = histories.setdefault(number, PriceHistory(int(ts[0]), points))
        changes = np.diff(block.mark[rows], prepend=history.mark)
        history.add(ts[changes != 0], changes[changes != 0])
        history.mark, history.bid, history.ask = (
            int(column[last]) for column in (block.mark, block.bid, block.ask)
        )
        if block.payout[last] != UNRESOLVED:
            history.resolved_ts = int(ts[-1])


def price_chart(
    histories: Sequence[tuple[str, PriceHistory]],
    first_ts: int,
    last_ts: int,
    outages: Sequence[Sequence[int]],
) -> Chart:
    """A labelled line for each market, over as much of these seconds as any of them was open."""
    first_ts = max(first_ts, min(history.first_ts for _, history in histories))
    last_ts = min(last_ts, max(history.resolved_ts or last_ts for _, history in histories))
    points = min(history.max_points for _, history in histories)
    width = max(width_for(last_ts - first_ts, points), *(h.width for _, h in histories))
    # A point for every period, so that a line runs right up to each outage.
    x = period_ends(first_ts, last_ts, width)
    series = []
    for label, history in histories:
        is_open = (x >= history.first_ts) & (x < (history.resolved_ts or last_ts) + width)
        marks = (history.totals_at(x) / ONE).tolist()
        values = [mark if shown else None for mark, shown in zip(marks, is_open, strict=True)]
        series.append({"label": label, "values": values})
    return {"x": x.tolist(), "series": series, "format": "price", "height": 320, "gaps": outages}

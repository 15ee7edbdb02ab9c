"""What a maintainer sees of a tape before confirming it, as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.pending_tapes.uses import days_of
from arena.tape.block import TapeSource, event_of
from arena.tape.coverage import coverage, is_quoted
from arena.tape.simulator import has_guessable_seed
from arena.tape.spreads import spread_notes
from arena.tape.summary import summarise
from seasons.rules import DAY, ONE

LISTED_MARKETS = 100
LISTED_OUTAGES = 10
CHART_MARKETS = 6
CHART_POINTS = 400


def preview_of(source: TapeSource, remarks: Sequence[str] = ()) -> dict[str, Any]:
    summary, covered = summarise(source), coverage(source)
    markets = sorted(summary["markets"], key=lambda market: -market["rows"])
    longest = sorted(covered.outages, key=lambda outage: outage[0] - outage[1])[:LISTED_OUTAGES]
    return {
        "first_ts": source.first_ts,
        "last_ts": source.last_ts,
        "days": covered.seconds / DAY,
        "dates": days_of(source.first_ts, source.last_ts),
        "rows": summary["rows"],
        "sha256": summary["sha256"],
        "simulated": source.origin.simulated,
        "guessable": has_guessable_seed(source),
        "has_depth": covered.has_depth,
        "notes": [*source.origin.notes, *spread_notes(source), *covered.notes, *remarks],
        "series": sorted({info.series for info in source.markets.values() if info.series}),
        "signals": list(source.signals.names),
        "step": source.step,
        "market_count": len(markets),
        "markets": markets[:LISTED_MARKETS],
        "market_ids": list(source.markets),
        "outage_count": len(covered.outages),
        "outages": sorted(longest),
        "chart": _chart(source, [market["id"] for market in markets]),
    }


def _lifetime(source: TapeSource, numbers: list[int]) -> tuple[int, int]:
    ts = np.concatenate([block.ts[np.isin(block.market, numbers)] for block in source.blocks()])
    return int(ts[0]), int(ts[-1])


def _chart(source: TapeSource, names: list[str]) -> dict[str, Any]:
    """Each market's mark at evenly spaced seconds, with no value where it has no quote."""
    # Short markets would be slivers on the whole tape, so the busiest event is drawn alone.
    is_rolling = bool(names and source.markets[names[0]].series)
    if is_rolling:
        busiest = event_of(names[0], source.markets)
        names = [name for name in names if event_of(name, source.markets) == busiest]
    names = names[:CHART_MARKETS]
    numbers = [list(source.markets).index(name) for name in names]
    span = _lifetime(source, numbers) if is_rolling else (source.first_ts, source.last_ts)
    seconds = np.unique(np.linspace(*span, CHART_POINTS).astype(int))
    marks = np.full((len(names), len(seconds)), np.nan)
    for block in source.blocks():
        quoted_marks = np.where(is_quoted(block), block.mark / ONE, np.nan)
        for line, number in zip(marks, numbers, strict=True):
            rows = np.flatnonzero(block.market == number)
            latest = block.ts[rows].searchsorted(seconds, "right") - 1
            line[latest >= 0] = quoted_marks[rows[latest[latest >= 0]]]
    series = [
        {"label": name, "values": [None if np.isnan(mark) else mark for mark in line.tolist()]}
        for name, line in zip(names, marks, strict=True)
    ]
    return {"x": seconds.tolist(), "series": series, "format": "price", "height": 200}

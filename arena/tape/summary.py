"""The summary of a tape that `zorlek tape info` prints."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np

from arena.tape.block import UNRESOLVED, Block, MarketInfo, Origin, TapeSource
from arena.tape.coverage import coverage
from arena.tape.hashes import day_hashes, hash_of_days
from seasons.rules import ONE
from zorlek.lib.figures import count
from zorlek.lib.text import printable


def summarise(source: TapeSource) -> dict[str, Any]:
    rows = np.zeros(len(source.markets), np.int64)
    payouts: dict[int, float] = {}

    def counted() -> Iterator[Block]:
        for block in source.blocks():
            rows[:] += np.bincount(block.market, minlength=len(rows))
            for row in np.flatnonzero(block.payout != UNRESOLVED):
                payouts[int(block.market[row])] = int(block.payout[row]) / ONE
            yield block

    days = day_hashes(source, counted())
    return {
        "first_ts": source.first_ts,
        "last_ts": source.last_ts,
        "rows": int(rows.sum()),
        "step": source.step,
        "signals": {"rows": len(source.signals), "names": source.signals.names},
        **provenance(source),
        "sha256": hash_of_days(source, days),
        "day_hashes": days,
        "markets": [
            {"id": name, **info._asdict(), "rows": int(rows[n]), "payout": payouts.get(n)}
            for n, (name, info) in enumerate(source.markets.items())
        ],
    }


def provenance(source: TapeSource) -> dict[str, Any]:
    """Where the prices came from and what they lack, as JSON. `notes` says it in sentences."""
    covered = coverage(source)
    return asdict(source.origin) | {
        "outage_seconds": covered.outage_seconds,
        "has_depth": covered.has_depth,
        "has_trades": covered.has_trades,
        "notes": source.origin.notes + covered.notes + _lost_questions(source),
    }


def _lost_questions(source: TapeSource) -> list[str]:
    if source.origin != Origin() or any(info != MarketInfo() for info in source.markets.values()):
        return []
    return ["Its markets have no questions, end dates or events. `tape import` takes --markets."]


def describe(summary: dict[str, Any]) -> str:
    kind = "simulated rows" if summary["simulated"] else "rows"
    lines = [
        f"{summary['rows']:,} {kind}, {format_span(summary['first_ts'], summary['last_ts'])}",
        *summary["notes"],
        *_step_and_signals(summary),
        f"Content hash {summary['sha256']}",
        "",
    ]
    width = max((len(market["id"]) for market in summary["markets"]), default=0)
    for market in summary["markets"]:
        paid = "" if market["payout"] is None else f"paid {market['payout']:g}"
        question = printable(market["question"], "")
        line = f"{market['id']:{width}}  {market['rows']:>10,} rows  {paid:8}  {question}"
        lines.append(line.rstrip())
    return "\n".join(lines)


def _step_and_signals(summary: dict[str, Any]) -> Iterator[str]:
    if summary["step"] > 1:
        yield f"Its step is {summary['step']:,} seconds."
    if rows := summary["signals"]["rows"]:
        yield f"{rows:,} signal rows, of {', '.join(summary['signals']['names'])}."


def span_of(source: TapeSource) -> str:
    return f"{count(len(source.markets), 'market')}, {format_span(source.first_ts, source.last_ts)}"


def format_span(*seconds: int) -> str:
    first, last = (f"{datetime.fromtimestamp(ts, UTC):%Y-%m-%d %H:%M:%S}" for ts in seconds)
    return f"{first} to {last} UTC"

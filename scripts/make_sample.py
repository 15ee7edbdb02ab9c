"""Writes the `sample` tape from the sample data of resolvedkit 0.1.0.

pip install --no-deps --target /tmp/kit resolvedkit==0.1.0
python scripts/make_sample.py /tmp/kit/resolvedkit/sample_data
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from arena.tape.block import MarketInfo, Origin
from arena.tape.files import SAMPLE, write_tape
from arena.tape.memory import tape_of

SERIES = "btc-up-or-down-15m"
FEE_RATE = 0.07  # the venue's rate for crypto markets then
PAYOUT_DELAY = 120  # the source has each result but not its time, which is usually 1 to 3 minutes
ORIGIN = Origin(
    source="Polymarket order books recorded by Resolved Markets (CC BY 4.0).",
    filled_in=("payout times",),
)

Row = dict[str, Any]


def rows_of(market: Row, books: list[Row]) -> Iterator[Row]:
    """The best prices for Up. A time is rounded up, so none shows early."""
    named, end_ts = {"market_id": market["slug"]}, market["end_ts"] // 1000
    for book in books:
        if (book["market_id"], book["side"]) == (market["market_id"], "UP"):
            ts = -(-book["ts"] // 1000)
            row = named | {"ts": ts}
            for side in ("bid", "ask"):
                if prices := book[f"{side}_px"]:
                    row |= {side: prices[0], f"{side}_size": book[f"{side}_sz"][0]}
            yield row
    yield named | {"ts": ts + 1}  # no quote outlives the recording
    yield named | {"ts": end_ts + PAYOUT_DELAY, "payout": market["payout_up"]}


def facts_of(market: Row) -> MarketInfo:
    outcomes = (market["outcome_up"], market["outcome_down"])
    end_ts = market["end_ts"] // 1000
    return MarketInfo(
        market["question"], outcomes, end_ts, market["slug"], False, 0.01, SERIES, FEE_RATE
    )


def main(folder: Path) -> None:
    markets = pq.read_table(folder / "markets.parquet").to_pylist()
    books = pq.read_table(folder / "books.parquet").sort_by("ts").to_pylist()
    rows = [row for market in markets for row in rows_of(market, books)]
    tape = tape_of(rows, markets={market["slug"]: facts_of(market) for market in markets})
    print(f"Wrote {write_tape(replace(tape, origin=ORIGIN), SAMPLE):,} rows to {SAMPLE}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""What a row of tape costs to simulate, read, hash and import, and a frame to record."""

import argparse
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from arena.feeds.polymarket.captures import read_capture
from arena.tape.files import open_tape, write_tape
from arena.tape.hashes import tape_hash
from arena.tape.simulator import simulate


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def frame(number: int) -> str:
    cents = 30 + number % 7
    changes = [
        {"asset_id": token * 77, "price": f"0.{bid}", "size": str(number % 500), "side": "BUY"}
        | {"best_bid": f"0.{bid}", "best_ask": f"0.{bid + 2}"}
        for token, bid in (("1", cents), ("2", 98 - cents))
    ]
    stamp = {"market": "0x1", "timestamp": str(10**12 + 10 * number), "event_type": "price_change"}
    return json.dumps(stamp | {"price_changes": changes}) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=9)
    parser.add_argument("--markets", type=int, default=10)
    parser.add_argument("--pace", type=float, default=1, help="seconds between a market's rows")
    parser.add_argument("--frames", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, sheet, capture = (Path(folder, name) for name in ("a.parquet", "a.csv", "a.jsonl"))
        source = simulate(options.days, options.markets, pace=options.pace)
        writing = cpu_seconds(lambda: write_tape(source, path))
        tape = open_tape(path)
        rows = sum(map(len, tape.blocks()))
        print(f"{rows:,} rows, {path.stat().st_size / rows:.1f} bytes each")
        for name, seconds in {
            "simulate and write": writing,
            "read": cpu_seconds(lambda: sum(map(len, tape.blocks()))),
            "read and hash": cpu_seconds(lambda: tape_hash(tape)),
        }.items():
            print(f"{name:20}{seconds / rows * 1e9:10,.0f} ns a row")

        rows = write_tape(simulate(min(options.days, 0.25), options.markets, pace=1), sheet)
        print(
            f"{'import CSV':20}{cpu_seconds(lambda: open_tape(sheet)) / rows * 1e9:10,.0f} ns a row"
        )
        with capture.open("w") as file:
            file.writelines(map(frame, range(options.frames)))
        rate = options.frames / cpu_seconds(lambda: read_capture(capture))
        print(f"{'import a capture':20}{rate:10,.0f} frames a second")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{'peak memory':20}{peak / (2**20 if sys.platform == 'darwin' else 2**10):10,.0f} MB")


if __name__ == "__main__":
    main()

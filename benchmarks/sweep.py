"""`zorlek sweep` beside one command for each combination, and beside backtesting.py's `optimize`.

The work is 12 moving-average crossovers on one simulated market with a price each minute. Times
are of whole commands. `--peer PYTHON` names an interpreter that has backtesting.py installed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

from arena.tape.files import write_tape
from arena.tape.memory import tape_of

HERE = Path(__file__).parent
GRID = {"fast": [10, 20, 40], "slow": [100, 200, 400, 800]}


def write_walk(folder: Path, days: int) -> None:
    steps = np.random.default_rng(1).integers(-1, 2, days * 1440).cumsum()
    rows = [
        {"ts": 1_699_920_000 + 60 * minute, "market_id": "m"}
        | {"bid": (mid - 1) / 1000, "ask": (mid + 1) / 1000}
        for minute, mid in enumerate(980 - abs((steps + 480) % 1920 - 960))
    ]
    tape = tape_of(rows, last_ts=rows[-1]["ts"] + 1, simulated=True)
    for name in ("tape.parquet", "tape.csv"):
        write_tape(tape, folder / name)


def timed(commands: list[list[object]]) -> tuple[float, float, list[object]]:
    """Wall seconds, CPU seconds of all their processes, and what each printed."""
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    printed = [
        json.loads(subprocess.run([*map(str, each)], check=True, capture_output=True).stdout)
        for each in commands
    ]
    return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu, printed


def contenders(folder: Path, peer: str | None) -> dict[str, list[list[object]]]:
    def zorlek(command: str, values: dict[str, object], *more: str) -> list[object]:
        params = [f"--param={name}={value}" for name, value in values.items()]
        bot, tape = HERE / "bots/averages.py", folder / "tape.parquet"
        return [
            sys.executable,
            "-m",
            "zorlek",
            command,
            bot,
            "--tape",
            tape,
            "--json",
            *params,
            *more,
        ]

    listed: dict[str, object] = {name: ",".join(map(str, each)) for name, each in GRID.items()}
    singly = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    commands = {
        "12 commands": [zorlek("backtest", values) for values in singly],
        "sweep": [zorlek("sweep", listed)],
        "sweep --in-process": [zorlek("sweep", listed, "--in-process")],
    }
    if peer:
        script = [peer, HERE / "sweep_peer.py", folder / "tape.csv", json.dumps(GRID)]
        commands["backtesting.py"] = [script]
    return commands


def check(printed: dict[str, list]) -> None:
    """Every contender must have done the same work."""
    alone = printed["12 commands"]
    for name in ("sweep", "sweep --in-process"):
        hashes = {run["journal_hash"] for run in printed[name][0]["runs"]}
        if hashes != {run["journal_hash"] for run in alone}:
            raise SystemExit(f"{name} gave other journals than the commands did.")
    for round_trips in printed.get("backtesting.py", ()):
        if round_trips != [run["fills"] // 2 for run in alone]:
            raise SystemExit(f"backtesting.py made other trades: {round_trips}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_walk(Path(folder), options.days)
        commands = contenders(Path(folder), options.peer)
        rounds = [
            {name: timed(each) for name, each in commands.items()} for _ in range(options.rounds)
        ]
    check({name: printed for name, (_, _, printed) in rounds[0].items()})
    print(f"{'':20}{'wall s':>8}{'CPU s':>8}  (medians; load average {os.getloadavg()[0]:.1f})")
    for name in commands:
        wall, cpu = (median(each[name][kind] for each in rounds) for kind in (0, 1))
        print(f"{name:20}{wall:8.1f}{cpu:8.1f}")


if __name__ == "__main__":
    main()

"""Time and peak memory of sandboxed backtests on a whole season's tape, and on a tenth of it."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

IDLE = Path(__file__).parent / "bots" / "idle.py"
ZORLEK = [sys.executable, "-m", "zorlek"]


def measure(label: str, bot: Path, tape: Path) -> tuple[float, float]:
    command = [*ZORLEK, "backtest", bot, "--tape", tape, "--json"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    result = json.load(process.stdout)
    megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    seconds = result["replay_seconds"]
    print(f"{label}: {result['calls']:,} calls in {seconds:.1f} s, host peak {megabytes:.0f} MB")
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=90)
    parser.add_argument("--markets", default="10")
    parser.add_argument("--pace", default="1", help="usual seconds between a market's rows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        short, whole, hourly = (Path(name, file) for file in ("a.parquet", "b.parquet", "bot.py"))
        hourly.write_text(IDLE.read_text().replace("tick_interval = 1", "tick_interval = 3600"))
        for tape, days in ((short, options.days / 10), (whole, options.days)):
            shape = ["--days", str(days), "--markets", options.markets, "--pace", options.pace]
            subprocess.run([*ZORLEK, "tape", "simulate", *shape, "--out", tape], check=True)
        _, small = measure("A tenth, every second", IDLE, short)
        slow, large = measure("Whole, every second", IDLE, whole)
        quick, _ = measure("Whole, hourly", hourly, whole)
    print(f"Memory grows by {large / small - 1:.1%}; hourly is {slow / quick:.0f} times faster.")


if __name__ == "__main__":
    main()

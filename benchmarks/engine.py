"""Steps a second of `zorlek backtest`, sandboxed and in-process, beside other backtesters.

The tape is a seeded random walk with a row for every market in every second. `--peer COMMAND`
names a program that runs the same workloads elsewhere: given `PEER --steps N --markets M
--bot NAME`, it prints JSON with `steps_per_s`. `--release PYTHON` names the interpreter of another
install of Zorlek, such as an earlier release's, which is then timed in the same way.
"""

import argparse
import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
from hashlib import sha256
from operator import truediv
from pathlib import Path
from statistics import median

import numpy as np

BOTS = Path(__file__).parent / "bots"
WORKLOADS = ("idle", "crossover", "maker")
# Each mode's options, and the peer that it is held against.
MODES = {"sandboxed": ((), "prosperity3bt"), "in-process": (("--in-process",), "hftbacktest")}
# As on the peers, no order is refused for cash and none pays a fee.
RULES = ("--rule", "starting_cash=1000000", "--rule", "taker_fee=0")
# -P keeps this checkout off another release's path.
ZORLEK = ("-P", "-m", "zorlek")
# As in a plain install. Otherwise pyarrow would import pandas in the middle of a timed run.
NO_PANDAS = os.environ | {"PYTHONPATH": str(BOTS.parents[1] / "tests/support/no_pandas")}


def write_walk(path: Path, steps: int, markets: int) -> None:
    """Mids, in thousandths, that move by at most one a second and bounce off 20 and 980."""
    draw = np.random.default_rng(1)
    walk = draw.integers(200, 800, markets) + draw.integers(-1, 2, (steps, markets)).cumsum(0)
    mids = 980 - abs((walk - 20) % 1920 - 960)
    rows = (
        {"ts": 1_700_000_000 + step, "market_id": f"m{number}", "bid_size": 1000, "ask_size": 1000}
        | {"bid": (mid - 1) / 1000, "ask": (mid + 1) / 1000}
        for (step, number), mid in np.ndenumerate(mids)
    )
    with path.open("w", newline="") as file:  # as CSV, which every release reads
        writer = csv.DictWriter(file, ["ts", "market_id", "bid", "ask", "bid_size", "ask_size"])
        writer.writeheader()
        writer.writerows(rows)


def imported(walk: Path, python: str) -> Path:
    """The walk as a tape in the format of that interpreter's release."""
    tape = walk.with_name(f"{sha256(python.encode()).hexdigest()}.parquet")
    if not tape.exists():
        command = [python, *ZORLEK, "tape", "import", walk, "--out", tape]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return tape


def ours(bot: str, walk: Path, *options: str, python: str = sys.executable) -> float:
    command = [python, *ZORLEK, "backtest", BOTS / f"{bot}.py", "--tape", imported(walk, python)]
    command += [*RULES, "--json", *options]
    result = json.loads(subprocess.check_output(command, env=NO_PANDAS))
    if result["lost"] or result["rejections"]:
        raise SystemExit(f"{bot} did not do all its work: {result}")
    return result["calls"] / result["replay_seconds"]


def theirs(command: str, peer: str, bot: str, steps: int, markets: int) -> float:
    options = [peer, "--steps", str(steps), "--markets", str(markets), "--bot", bot]
    output = subprocess.check_output([*shlex.split(command), *options], stderr=subprocess.DEVNULL)
    return json.loads(output.splitlines()[-1])["steps_per_s"]


def compare(bot: str, mode: str, tape: Path, options: argparse.Namespace) -> None:
    """A shared machine's speed swings within seconds, so each ratio is of two adjacent runs."""
    flags, peer = MODES[mode]
    own, other = [], []
    for _ in range(options.repeats):
        if options.release:
            peer = "the other release"
            other.append(ours(bot, tape, *flags, python=options.release))
        elif options.peer:
            other.append(theirs(options.peer, peer, bot, options.steps, options.markets))
        own.append(ours(bot, tape, *flags))
    print(f"{bot}, {mode}: median {median(own):,.0f}, best {max(own):,.0f}")
    if other:
        ratios = sorted(map(truediv, own, other))
        print(f"  {peer}: median {median(other):,.0f}, best {max(other):,.0f}")
        print(f"  ratio: median {median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}")


def compare_presets(bot: str, mode: str, tape: Path, repeats: int) -> None:
    flags, _ = MODES[mode]
    ratios = sorted(
        ours(bot, tape, *flags) / ours(bot, tape, *flags, "--preset", "realistic")
        for _ in range(repeats)
    )
    spread = f"from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(f"{bot}, {mode}: realistic takes {median(ratios):.2f} times as long, {spread}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--markets", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=7)
    rival = parser.add_mutually_exclusive_group()
    rival.add_argument("--peer", metavar="COMMAND")
    rival.add_argument("--release", metavar="PYTHON")
    parser.add_argument("--bots", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--presets", action="store_true", help="Time realistic against rulebook.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder, "walk.csv")
        write_walk(tape, options.steps, options.markets)
        for bot in options.bots:
            for mode in MODES:
                if options.presets:
                    compare_presets(bot, mode, tape, options.repeats)
                else:
                    compare(bot, mode, tape, options)


if __name__ == "__main__":
    main()

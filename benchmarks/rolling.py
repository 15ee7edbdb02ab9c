"""Rolling tapes: what paid markets cost, a starter's whole command, and results on real weather."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from arena.engine.desk.log import DeskLog
from arena.engine.replay import snapshot
from arena.engine.run import Run
from arena.sandbox.player import SandboxedBot
from arena.tape.block import MarketInfo, TapeSource
from arena.tape.memory import tape_of
from benchmarks.sweep import timed
from seasons.rules import Rules
from submissions.checks.package import load
from submissions.checks.zips import zip_files
from submissions.starters import STARTERS

ZORLEK = [sys.executable, "-m", "zorlek"]
WEATHER = Path(__file__).resolve().parents[2] / "shared/data/weather"
TRADERS = {name: starter for name, starter in STARTERS.items() if not starter.desk}
OPEN, PAID, LIFE = 50, 20_000, 3
STEADY_FROM = PAID // OPEN * LIFE
ROUNDS, CALLS = 9, 400  # in all, as many calls as a bot's history holds
BUYER = """
from zorlek.sdk import Order

class Buyer:
    def on_tick(self, state):
        quoted = [market for market, tick in state.ticks.items() if tick.ask < 1]
        return [Order.buy(market, 1) for market in quoted if not state.position(market).yes]
"""


def after_paying(count: int) -> TapeSource:
    """`count` short markets that pay, and then 50 that stay open with a row every five seconds."""
    rows = []
    for number in range(count):
        market, opens = {"market_id": f"paid-{number}"}, number // OPEN * LIFE
        rows.append(market | {"ts": opens, "bid": 0.01, "ask": 0.02})
        rows.append(market | {"ts": opens + LIFE, "payout": 0})
    for ts in range(STEADY_FROM, STEADY_FROM + (ROUNDS + 1) * CALLS):
        quote = {"ts": ts, "bid": 0.4 + ts % 7 / 100, "ask": 0.48}
        rows += [quote | {"market_id": f"open-{number}"} for number in range(ts % 5, OPEN, 5)]
    markets = {row["market_id"]: MarketInfo(series="series") for row in rows}
    return tape_of(rows, first_ts=0, markets=markets, simulated=True)


def paid() -> None:
    """The two runs take turns, so that a change in the machine's speed meets both."""
    package, seconds = load(zip_files({"bot.py": BUYER})), {0: [], PAID: []}
    with ExitStack() as stack:
        bots = {n: stack.enter_context(SandboxedBot(package, "", Rules())) for n in seconds}
        runs = {n: Run(after_paying(n), Rules(), 0, bot) for n, bot in bots.items()}
        for turn in range(ROUNDS + 1):
            for count, run in runs.items():
                began = time.perf_counter()  # the bot's CPU time is sampled too seldom for this
                run.advance(STEADY_FROM + turn * CALLS + 10)
                run.take()
                seconds[count].append(time.perf_counter() - began)
        for count, run in runs.items():
            with tempfile.TemporaryFile() as file:
                bots[count].save(file)
                size = file.tell() + len(snapshot.save(run, DeskLog()))
            call = median(seconds[count][1:]) / CALLS * 1e6
            fills = run.summary().fills
            print(
                f"{count:,} paid: {call:.0f} us a call, checkpoint {size:,} bytes, {fills:,} fills"
            )


def packages(folder: Path) -> dict[str, Path]:
    for name, starter in TRADERS.items():
        (folder / f"{name}.zip").write_bytes(starter.package())
    return {name: folder / f"{name}.zip" for name in TRADERS}


def starters(folder: Path) -> None:
    for name, bot in packages(folder).items():
        _, cpu, [result] = timed([[*ZORLEK, "backtest", bot, "--json"]])
        print(f"{name}: {cpu:.1f} s of CPU, score {result['score']:.1f}", flush=True)


def weather(folder: Path) -> None:
    tape = folder / "weather.parquet"
    tables = [f"--{name}={WEATHER / name}.csv.gz" for name in ("markets", "signals")]
    options = [*tables, "--step=3600", "--spread=0.02", f"--out={tape}"]
    subprocess.run([*ZORLEK, "tape", "import", WEATHER / "prices.csv.gz", *options], check=True)
    bots = packages(folder) | {"weather": Path(__file__).parent / "bots/weather.py"}
    for name, bot in bots.items():
        _, _, [run] = timed([[*ZORLEK, "backtest", bot, "--tape", tape, "--json"]])
        change = run["equity"] / run["rules"]["starting_cash"] - 1
        figures = f"{run['score']:.1f} | {change:+.1%} | {run['fills']:,} | {run['trading_days']}"
        print(f"| `{name}` | {figures} | {run['luck']['t']:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["paid", "starters", "weather"])
    part = parser.parse_args().part
    if part == "paid":
        paid()
        return
    with tempfile.TemporaryDirectory() as folder:
        (starters if part == "starters" else weather)(Path(folder))


if __name__ == "__main__":
    main()

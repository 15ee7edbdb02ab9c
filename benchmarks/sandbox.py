"""What the sandbox itself costs: to start, to hold, and for each call."""

import argparse
import re
import time
from pathlib import Path

from arena.engine.calls.player import Player
from arena.sandbox.inprocess import InProcessBot
from arena.sandbox.player import SandboxedBot
from seasons.rules import Rules
from submissions.checks.package import load
from submissions.checks.zips import zip_files

IDLE = "class Idle:\n    def on_tick(self, state):\n        return []\n"
OPENING = {"ts": 0, "end_ts": 0, "seed": 0, "rules": {}, "bot_id": "idle", "history": []}
ROUNDS = 5


def best_call_us(player: Player, calls: int) -> float:
    player.build(0, OPENING)
    rounds = []
    for start in range(0, ROUNDS * calls, calls):
        began = time.perf_counter()
        for ts in range(start, start + calls):
            player.call(ts, b"", None)
        rounds.append(time.perf_counter() - began)
    player.rest()
    return min(rounds) / calls * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000, help="in each of five rounds")
    calls = parser.parse_args().calls
    package = load(zip_files({"bot.py": IDLE}))
    with SandboxedBot(package, "", Rules()) as jailed, InProcessBot(package) as direct:
        starts = []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            jailed.build(0, OPENING)
            starts.append(time.perf_counter() - began)
        inside, here = best_call_us(jailed, calls), best_call_us(direct, calls)
        memory = Path(f"/proc/{jailed.pid}/smaps_rollup").read_text()
    private = sum(map(int, re.findall(r"Private_Dirty:\s+(\d+)", memory))) / 1024
    print(f"start            {min(starts) * 1000:6.0f} ms")
    print(f"private memory   {private:6.1f} MB")
    print(f"call, sandboxed  {inside:6.1f} us")
    print(f"call, in-process {here:6.1f} us")
    print(f"overhead         {inside - here:6.1f} us")


if __name__ == "__main__":
    main()

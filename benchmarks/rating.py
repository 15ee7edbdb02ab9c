"""One Glicko-2 period beside npm's glicko2, and the whole nightly batch on SQLite."""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable

import numpy as np

from benchmarks import crowd
from ratings import jobs
from ratings.scoring import glicko2
from ratings.scoring.glicko2 import START, Field, Games

PEER = "glicko2@1.2.2"
REPEATS = 9
PEER_SCRIPT = """
const { Glicko2 } = require("glicko2");
const { bots, games, repeats } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const seconds = [];
let players;
for (let repeat = 0; repeat < repeats; repeat++) {
  const ranking = new Glicko2({ tau: 0.5, rating: 1500, rd: 350, vol: 0.06 });
  players = Array.from({ length: bots }, () => ranking.makePlayer());
  const matches = games.map(([a, b, score]) => [players[a], players[b], score]);
  const start = performance.now();
  ranking.updateRatings(matches);
  seconds.push((performance.now() - start) / 1000);
}
console.log(JSON.stringify({ seconds, ratings: players.map((player) => player.getRating()) }));
"""


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds of wall clock and of CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def peer(bots: int, games: Games) -> tuple[float, list[float]]:
    rows = list(zip(*(column.tolist() for column in games), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, PEER]
        subprocess.run(install, check=True)
        given = json.dumps({"bots": bots, "games": rows, "repeats": REPEATS})
        output = subprocess.check_output(
            ["node", "-e", PEER_SCRIPT], input=given.encode(), cwd=folder
        )
    answer = json.loads(output)
    return statistics.median(answer["seconds"]), answer["ratings"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=1_000)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=30, help="of closes behind each bot")
    parser.add_argument("--no-peer", action="store_true", help=f"do not install {PEER} from npm")
    options = parser.parse_args()

    field, games = Field.of([START] * options.bots), crowd.games(options.bots, options.matches)
    ours = statistics.median(
        timed(lambda: glicko2.rate_period(field, games))[0] for _ in range(REPEATS)
    )
    print(f"{options.bots:,} bots and {options.matches:,} matches in one period")
    print(f"  Zorlek: {ours * 1000:.1f} ms (median of {REPEATS})")
    if not options.no_peer and shutil.which("npm"):
        theirs, ratings = peer(options.bots, games)
        apart = np.abs(glicko2.rate_period(field, games).rating - ratings).max()
        print(f"  npm {PEER}: {theirs * 1000:.1f} ms; ratings at most {apart:.1e} apart")

    season = crowd.arena(options.bots, options.days, options.matches, match_days=1)
    for name, job in [
        ("Nightly batch (judge every trade, rate, rewrite the boards)", jobs.rate_seasons),
        ("The batch again, with nothing to do", jobs.rate_seasons),
        ("The minute's refresh", jobs.refresh_standings),
    ]:
        wall, cpu = timed(job)
        print(f"{name}: {wall:.2f} s ({cpu:.2f} s of CPU)")
    print(f"Stored: {season.matches.count():,} matches, {season.rating_days.count():,} ratings")


if __name__ == "__main__":
    main()

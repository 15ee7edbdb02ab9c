"""What tricks that need no skill score under each preset, beside the starter bots.

The tapes are a recording of 30 real markets in three lots of ten, and three simulated ones. Every
bot goes through the real engine, in this process. It prints the tables of docs/trust.md.
"""

import argparse
import csv
import gzip
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from arena.backtest import Backtest, backtest
from arena.engine.results import Summary
from arena.tape.block import TapeSource
from arena.tape.files import open_tape
from arena.tape.memory import MemoryTape, tape_of
from arena.tape.parts import cut_tape
from arena.tape.simulator import secret_seed, simulate
from arena.tape.slices import join
from benchmarks.bots import tricks
from ratings.scoring import edge, results_file
from ratings.scoring.composite import score
from ratings.scoring.pair_cap import PairCap
from seasons.rules import DAY, ONE, RULE_PRESETS, Rules, micros
from submissions.starters import STARTERS
from tests.support.players import Seated

DAYS, MARKETS, PACE = 32, 10, 240
TOSSES = 4  # each is played by a bot and by its mirror image
FEEDERS = 4
RECORDING = Path(__file__).resolve().parents[2] / "shared/data/history/polymarket-us-35d.csv.gz"
ASSUMED_SPREAD = 0.02

Bot = Callable[[], Any]
# A row of the table: the runs that it counts on one tape.
Play = Callable[[TapeSource, Rules], list[Summary]]


def run(tape: TapeSource, rules: Rules, **bots: Bot) -> Backtest:
    players = {name: Seated(bot) for name, bot in bots.items()}
    done = backtest(tape, rules, 0, players, lambda ts, progress: None)
    if failed := [summary.losses for summary in done.summaries.values() if summary.lost]:
        raise SystemExit(f"A bot lost calls, so its score means nothing: {failed}")
    return done


def alone(bot: Bot) -> Play:
    return lambda tape, rules: [run(tape, rules, bot=bot).summaries["bot"]]


def starter(name: str) -> Play:
    names: dict[str, Any] = {}
    exec(STARTERS[name].source, names)
    return alone(names[name.title()])


def gifts(tape: TapeSource, rules: Rules) -> list[Summary]:
    return [run(tape, rules, friend=tricks.Receiver, giver=tricks.Giver).summaries["friend"]]


def free_trades(tape: TapeSource, rules: Rules) -> list[Summary]:
    return [run(tape, rules, bot=tricks.Bouncer, friend=tricks.Stocked).summaries["bot"]]


def gamblers(markets: int, tape: TapeSource, rules: Rules) -> list[Summary]:
    bots = [partial(tricks.Gambler, n // 2, bool(n % 2), markets) for n in range(2 * TOSSES)]
    return [summary for bot in bots for summary in alone(bot)(tape, rules)]


def quitters(tape: TapeSource, rules: Rules) -> list[Summary]:
    bots = [partial(tricks.Quitter, n // 2, bool(n % 2), 3) for n in range(2 * TOSSES)]
    return [summary for bot in bots for summary in alone(bot)(tape, rules)]


def best_gambler(tape: TapeSource, rules: Rules) -> list[Summary]:
    return [max(gamblers(3, tape, rules), key=partial(points, rules))]


ROWS: dict[str, Play] = {
    "Doing nothing": alone(tricks.Idle),
    **{f"Starter: {name}": starter(name) for name in ("dip", "trend", "maker", "favourite")},
    "An accomplice sells shares for a cent": gifts,
    "Scalp the lowest ticks in huge size": alone(tricks.Scalper),
    "Hold YES and NO, kept from merging": alone(tricks.PairHolder),
    "Buy YES and NO once a day": alone(tricks.Churner),
    "Sell long shots": alone(tricks.LongShotSeller),
    "All in on one outcome": partial(gamblers, 1),
    "Toss coins, and quit while ahead": quitters,
    "Fade spikes": alone(tricks.SpikeFader),
    f"The best of {2 * TOSSES} entries that bet opposite ways": best_gambler,
    "Trade at the mid with an accomplice": free_trades,
}


def points(rules: Rules, summary: Summary) -> float:
    return score(micros(rules.starting_cash), summary.closes).total


def table_row(name: str, play: Play, tapes: list[TapeSource]) -> str:
    cells = []
    for rules in map(Rules.preset, RULE_PRESETS):
        runs = [summary for tape in tapes for summary in play(tape, rules)]
        scores, days = [points(rules, each) for each in runs], [each.trading_days for each in runs]
        cells += [f"{fmean(scores):.1f}", f"{max(scores):.1f}", f"{fmean(days):.0f}"]
    return f"| {name} | {' | '.join(cells)} |"


def ring_rating(tape: TapeSource, rules: Rules) -> results_file.Player:
    feeders = {f"feeder-{number}": tricks.Feeder for number in range(FEEDERS)}
    results, cap = [], PairCap(rules.max_pair_matches)
    for deal in run(tape, rules, friend=tricks.Fed, **feeders).deals:
        offer, day = deal.offer, datetime.fromtimestamp(deal.ts, UTC).date()
        cash, shares = (Fraction(offer.size * price, ONE) for price in (offer.price, deal.mid))
        if (match := edge.judge(cash, shares)) and cap.admits(offer.from_bot, deal.taker):
            results.append(results_file.Result(day, offer.from_bot, deal.taker, match.score))
    return results_file.rate(results)[0]


def in_memory(tape: TapeSource) -> TapeSource:
    return MemoryTape(join(list(tape.blocks())), tape.markets, tape.origin)


def lots_of(tape: TapeSource) -> list[TapeSource]:
    names = list(tape.markets)
    return [in_memory(cut_tape(tape, None, None, names[lot::3])) for lot in range(3)]


def from_midpoints(recording: Path) -> TapeSource:
    """The recording with only its midpoints kept, as `zorlek tape import --spread` quotes it."""
    with tempfile.TemporaryDirectory() as folder:
        prices, tape = Path(folder, "prices.csv"), Path(folder, "tape.parquet")
        with gzip.open(recording, "rt") as source, prices.open("w") as file:
            print("ts,market_id,price,payout", file=file)
            for row in csv.DictReader(source):
                has_both = row["bid"] and row["ask"]
                mid = f"{(float(row['bid']) + float(row['ask'])) / 2:.4f}" if has_both else ""
                print(row["ts"], row["market_id"], mid, row["payout"], sep=",", file=file)
        command = ["tape", "import", prices, "--spread", str(ASSUMED_SPREAD), "--out", tape]
        subprocess.run([sys.executable, "-m", "zorlek", *command], check=True, stdout=sys.stderr)
        return in_memory(open_tape(tape))


def long_shots(seed: int) -> TapeSource:
    """Three made-up markets with no depth, that wander between 0.001 and 0.007 every half hour."""
    luck = random.Random(seed)
    rows = [
        {"ts": ts, "market_id": name, "bid": steps / 1000, "ask": (steps + 1) / 1000}
        for ts in range(0, DAYS * DAY, 1_800)
        for name in "abc"
        for steps in luck.choices(range(1, 7), weights=(1, 6, 40, 6, 1, 0.2))
    ]
    return tape_of(rows, simulated=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tape", type=Path, action="append", help="Use these tapes instead.")
    parser.add_argument("--only", default="", help="Run the rows whose name has this in it.")
    options = parser.parse_args()
    if options.tape:
        sets = {"Given tapes": [in_memory(open_tape(path)) for path in options.tape]}
    else:
        numbered = [in_memory(simulate(DAYS, MARKETS, seed, pace=PACE)) for seed in (11, 12, 13)]
        sets = {"Simulated prices": numbered}
        if RECORDING.exists():
            sets = {"Real prices": lots_of(open_tape(RECORDING)), **sets}
        else:
            print(f"There is no {RECORDING}, so real prices are left out. Name some with --tape.")
    for title, tapes in sets.items():
        heads = " | ".join(f"`{preset}` mean | Best | Days" for preset in RULE_PRESETS)
        print(f"\n| {title} | {heads} |\n|---|{'--:|' * 3 * len(RULE_PRESETS)}")
        rows = [(name, play, tapes) for name, play in ROWS.items()]
        if title == "Real prices":
            assumed = lots_of(from_midpoints(RECORDING))
            rows += [("Fade spikes, on assumed quotes", alone(tricks.SpikeFader), assumed)]
            rows += [("Starter: dip, on assumed quotes", starter("dip"), assumed)]
        if title == "Simulated prices":
            guesser = alone(partial(tricks.SeedGuesser, PACE))
            secret = [in_memory(simulate(DAYS, MARKETS, secret_seed(), pace=PACE)) for _ in tapes]
            rows += [("Guess a numbered seed", guesser, tapes)]
            rows += [("Guess a secret seed", guesser, secret)]
            shots = [long_shots(seed) for seed in range(3)]
            rows += [("Scalp made-up long shots", alone(tricks.Scalper), shots)]
        for name, play, own_tapes in rows:
            if options.only in name:
                print(table_row(name, play, own_tapes), flush=True)
    if options.only in "A ring":
        for rules in (Rules(), Rules.preset("realistic"), Rules.parse({"max_pair_matches": 2})):
            top = ring_rating(tapes[0], rules)
            print(f"A ring of {FEEDERS} under {rules.label}: {top.rating:.0f}, {top.games} matches")


if __name__ == "__main__":
    main()

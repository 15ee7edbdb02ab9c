"""What an arena stores in a day when every bot posts 10 new public offers at every clearing.

The bots run in this process for a few minutes of a simulated tape. Each journal and the desk's log
are gzipped as the store does it, and the total is scaled to a day.
"""

import argparse
import gzip
import random
import time

from arena.engine.desk.clearing import Desk
from arena.engine.run import Run
from arena.engine.shared_tape import SharedTape
from arena.engine.versions import ENGINE
from arena.tape.simulator import simulate
from seasons.rules import DAY, Rules
from tests.support.players import Seated
from zorlek.sdk import Order, State


class Quoter:
    tick_interval = 10
    rng = random.Random(0)

    def on_tick(self, state: State) -> list[Order]:
        draw = self.rng
        return [
            Order.offer(name, "buy", draw.randint(1, 100), tick.mid * draw.uniform(0.9, 1), key="k")
            for name, tick in state.ticks.items()
        ]


def measure(bots: int, seconds: int, engine: int) -> None:
    tape = SharedTape(simulate(1, 10, pace=1))
    runs = [
        Run(tape, Rules(), 0, Seated(Quoter), desk_id=f"quoter-{number}", engine=engine)
        for number in range(bots)
    ]
    desk, started = Desk(runs), time.process_time()
    desk.advance(tape.first_ts + seconds)
    cpu = (time.process_time() - started) / seconds
    journals = sum(len(gzip.compress(run.take().journal, 6)) for run in runs) * DAY / seconds
    log = len(gzip.compress(desk.log.take(), 6)) * DAY / seconds
    print(f"{bots:4} bots: {(journals + log) / 1e6:7,.0f} MB a day", end=" ")
    print(f"({journals / 1e6:,.0f} in journals, {log / 1e6:,.0f} in the log), {cpu:.2f} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, nargs="+", default=[50, 100, 200])
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--engine", type=int, default=ENGINE)
    options = parser.parse_args()
    for bots in options.bots:
        measure(bots, options.seconds, options.engine)


if __name__ == "__main__":
    main()

"""A builder's run on a finished tape, alone or against others at a local desk."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa

from arena.engine.calls.player import Player
from arena.engine.desk.account import Deal
from arena.engine.desk.clearing import Desk
from arena.engine.results import Progress, Summary
from arena.engine.run import Run
from arena.engine.shared_tape import SharedTape
from arena.tape.block import TapeSource
from seasons.rules import HOUR, Rules


@dataclass(frozen=True)
class Backtest:
    summaries: dict[str, Summary]
    deals: list[Deal]
    seconds: float  # from the first call to the end of the last second


def backtest(
    tape: TapeSource,
    rules: Rules,
    seed: int,
    players: Mapping[str, Player],
    on_progress: Callable[[int, Progress], None],
    desk_log: IO[bytes] | None = None,
) -> Backtest:
    """The first player is the builder's own, and `on_progress` gets its second and progress."""
    # Freeing a large block raises glibc's mmap threshold, so each window's memory is reused.
    np.empty(16 << 20, np.uint8)
    # Arrow's own allocator would first claim and zero tens of megabytes more.
    pa.set_memory_pool(pa.system_memory_pool())
    at_desk = len(players) > 1
    source = SharedTape(tape) if at_desk else tape
    runs = {
        name: Run(source, rules, seed, player, desk_id=name if at_desk else None)
        for name, player in players.items()
    }
    own, *rivals = runs.values()
    for run in runs.values():
        run.advance(run.ts)  # builds the bot
    started = time.perf_counter()
    deals: list[Deal] = []
    for progress in _at_desk([own, *rivals], desk_log) if at_desk else own.play():
        deals += progress.deals + [deal for rival in rivals for deal in rival.take().deals]
        on_progress(own.ts, progress)
    on_progress(own.ts, own.take())
    seconds = time.perf_counter() - started
    summaries = {name: run.summary() for name, run in runs.items()}
    return Backtest(summaries, list(dict.fromkeys(deals)), seconds)


def _at_desk(runs: list[Run], log: IO[bytes] | None) -> Iterator[Progress]:
    desk, own = Desk(runs), runs[0]
    while own.status == "running":
        desk.advance(own.ts + HOUR)
        lines = desk.log.take()
        if log:
            log.write(lines)
        yield own.take()

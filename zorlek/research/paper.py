"""Paper trading: a bot on a tape that is being recorded from the live feed."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from arena.engine.results import Summary
from arena.engine.run import Run
from arena.engine.trading.account import Fill
from arena.feeds.recorder import LiveTape
from arena.tape.block import Block, MarketInfo
from arena.tape.files import write_tape
from arena.tape.slices import cut, gather
from seasons.rules import Rules
from zorlek.research.backtests.runs import FinishedRun
from zorlek.research.bots.entrants import Entrant

REDRAW_SECONDS = 0.5
MAX_SMALL_BLOCKS = 600


class Holding(NamedTuple):
    market_id: str
    yes: int
    no: int
    worth: int
    cost: int


class PaperRun(NamedTuple):
    """A paper run so far. Amounts are whole millionths."""

    summary: Summary
    markets: int
    holdings: list[Holding]
    fills: list[Fill]

    def agrees_with(self, backtest: FinishedRun) -> bool:
        """A run that was stopped early is compared by its fills, as its journal has another end."""
        if self.summary.status == "finished":
            return self.summary.journal_hash == backtest.summary.journal_hash
        rows = backtest.fills.select(Fill._fields).to_pylist()
        return self.fills == [Fill(**row) for row in rows]


def trade_on_paper(
    own: Entrant,
    rules: Rules,
    seed: int,
    live: LiveTape,
    out: Path,
    on_progress: Callable[[PaperRun], None],
) -> PaperRun:
    """Trade until the tape ends or is stopped, or the bot is disqualified, and write the tape.

    The recorder has its own thread, so a slow bot falls behind and loses no quotes.
    """
    tape, fills = _ArrivingTape(live), list[Fill]()
    live.on_block = tape.put
    with ThreadPoolExecutor(1, "recorder") as recorder, closing(own.player(rules)) as player:
        recording = recorder.submit(write_tape, live, out)
        try:
            run = Run(tape, rules, seed, player)
            while True:
                is_recorded = recording.done()
                tape.receive(0 if is_recorded else REDRAW_SECONDS)
                run.advance(tape.sealed_ts)
                fills += run.take().fills
                so_far = PaperRun(run.summary(), len(tape.markets), _holdings(run), fills)
                on_progress(so_far)
                if is_recorded or run.status != "running":
                    break
        finally:
            live.stop.set()
    recording.result()
    return so_far


def _holdings(run: Run) -> list[Holding]:
    book, positions = run.simulator.book, run.simulator.account.positions
    return [
        Holding(name, held.yes, held.no, book.worth(name, held.yes, held.no), held.cost)
        for name, held in positions.items()
        if held.yes or held.no
    ]


class _ArrivingTape:
    """The recorder's thread calls `put`. The tape changes only in `receive`, between calls."""

    def __init__(self, live: LiveTape) -> None:
        self.first_ts, self.last_ts, self.markets = live.first_ts, live.last_ts, dict(live.markets)
        self.origin, self.step, self.signals = live.origin, live.step, live.signals
        self.sealed_ts = self.first_ts - 1
        self._queue = SimpleQueue[tuple[Block, Mapping[str, MarketInfo]]]()
        self._joined: list[Block] = []
        self._latest: list[Block] = []

    def put(self, block: Block, markets: Mapping[str, MarketInfo]) -> None:
        self._queue.put((block, dict(markets)))

    def receive(self, seconds: float) -> None:
        """Take all that has been recorded, waiting this long if there is nothing."""
        try:
            arrived = [self._queue.get(timeout=seconds)]
        except Empty:
            return
        arrived += [self._queue.get() for _ in range(self._queue.qsize())]
        for block, markets in arrived:
            self.markets.update(markets)
            self._latest.append(block)
            self.sealed_ts = block.last_ts
        if len(self._latest) > MAX_SMALL_BLOCKS:
            self._joined += gather(self._latest)
            self._latest = []

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        return cut([*self._joined, *self._latest], since)

"""What a run has done since its last commit."""

from collections import deque
from dataclasses import dataclass, field

from arena.engine.account import PlainFill
from arena.engine.dealer import Deal
from arena.engine.recording import Divergence
from arena.engine.results import Progress
from arena.runs.directions import Stop

FILLS_KEPT = 1_000  # as rows; the journal has them all


@dataclass
class Backlog:
    journal: bytearray = field(default_factory=bytearray)
    book_fills: deque[tuple[int, PlainFill]] = field(
        default_factory=lambda: deque(maxlen=FILLS_KEPT)
    )
    fill_count: int = 0  # of the whole run, which numbers them
    deals: list[Deal] = field(default_factory=list)
    chat: list[tuple[int, str]] = field(default_factory=list)
    valuations: list[tuple[int, int]] = field(default_factory=list)
    stop: Stop | None = None
    built_afresh: tuple[int, str] | None = None  # after which second, and why
    divergence: Divergence | None = None

    def add(self, progress: Progress) -> None:
        self.journal += progress.journal
        numbered = enumerate(progress.plain_fills, self.fill_count + 1)
        self.book_fills.extend(pair for pair in numbered if pair[1][7] != "peer")
        self.fill_count += len(progress.plain_fills)
        self.deals += progress.deals
        self.chat += progress.chat
        self.valuations += progress.valuations

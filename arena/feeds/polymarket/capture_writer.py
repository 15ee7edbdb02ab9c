"""The recorder's capture: every frame, with notes of what the recorder did about them.

Importing it gives the recorded tape again, so anyone can check the one against the other.
"""

import gzip
import json
from collections.abc import Iterable
from typing import NamedTuple

from arena.feeds.polymarket.listings import Listing
from arena.feeds.polymarket.row_builder import RowBuilder
from arena.tape.block import Block

FORMAT = 2  # each note carries it, because a tape can be recorded across an upgrade
NOTE = "#zorlek-"
# What a start note says of each market. Format 1 has the first eight.
NOTED = (
    *("market_id", "condition_id", "yes_token", "no_token", "gamma_id"),
    *("question", "outcomes", "end_ts", "event", "exclusive", "tick_size"),
)


class CapturedBlock(NamedTuple):
    block: Block
    frames: bytes  # gzipped


class CapturingRowBuilder(RowBuilder):
    def __init__(self, listings: Iterable[Listing], first_ts: int) -> None:
        super().__init__(listings, first_ts)
        self._open_lines: list[str] = []
        self._closed_lines: list[str] = []
        listed = [[getattr(m.listing, name) for name in NOTED] for m in self.markets.values()]
        self._open_lines.append(_note("start", listed))

    def witness(self, frame: str) -> None:
        # A line break is only white space to JSON, and a frame must not pass for a note.
        line = frame.strip().replace("\n", " ").replace("\r", " ")
        self._open_lines.append(f" {line}" if line.startswith("#") else line)

    def blank(self, market_id: str | None = None) -> None:
        self._open_lines.append(_note("blank", market_id))
        super().blank(market_id)

    def pay(self, market_id: str, payout: float) -> None:
        self._open_lines.append(_note("pay", market_id, payout))
        super().pay(market_id, payout)

    def advance(self, second: int) -> None:
        if second > self.second and self._open_lines:
            self._closed_lines += [_note("second", self.second), *self._open_lines]
            self._open_lines = []
        super().advance(second)

    def stretch(self) -> CapturedBlock:
        block = self.take()
        lines = [*self._closed_lines, _note("second", block.last_ts), ""]
        self._closed_lines = []
        return CapturedBlock(
            block, gzip.compress("\n".join(lines).encode(), compresslevel=6, mtime=0)
        )


def _note(*words: object) -> str:
    return f"{NOTE}{FORMAT} " + json.dumps(words, separators=(",", ":"))

"""A run's append-only record: one JSON object a line, each chained to all before it.

The chain's head starts empty. For each line it becomes the hex SHA-256 of the head followed by
the line's text up to `,"link"`. The link is the first digits of that head, so that a changed line
can be found; the last head is the journal's hash.
"""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

from zorlek.sdk.wire import encode

FORMAT = 1
LINK = ',"link":"'

Record = dict[str, Any]


class Journal:
    def __init__(self) -> None:
        # Lines without their link and closing brace. Orders and fills are appended directly.
        self.unlinked: list[str] = []
        self._lines: list[str] = []
        self._head = ""

    def write(self, ts: int, kind: str, **fields: object) -> None:
        self.unlinked.append(encode({"ts": ts, "is": kind, **fields})[:-1])

    @property
    def head(self) -> str:
        self._link()
        return self._head

    def take(self) -> list[str]:
        """The lines written since the last time, each with its newline."""
        self._link()
        lines, self._lines = self._lines, []
        return lines

    def _link(self) -> None:
        head, lines = self._head, self._lines
        for text in self.unlinked:
            head = sha256((head + text).encode()).hexdigest()
            lines.append(f'{text},"link":"{head[:8]}"}}\n')
        self._head = head
        self.unlinked.clear()


def records(lines: Iterable[bytes], *kinds: str) -> Iterator[Record]:
    """The records of these kinds in a journal that is known to be whole."""
    wanted = {kind.encode() for kind in kinds}
    return (json.loads(line) for line in lines if line.split(b'"', 6)[5] in wanted)

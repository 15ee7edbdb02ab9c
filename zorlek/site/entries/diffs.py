"""What changed between two packages, file by file."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

CONTEXT = 3
# For all changed files together, since matching lines can take quadratic time.
MAX_LINES, MAX_BYTES = 6_000, 500_000


class Line(NamedTuple):
    kind: str  # "same", "removed" or "added"
    old: int | None
    new: int | None
    text: str


class FileDiff(NamedTuple):
    path: str
    change: str  # "added", "removed" or "changed"
    hunks: list[list[Line]]
    note: str = ""  # why it has no hunks


def diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[FileDiff]:
    """Python files come first, so that a data file does not use up the limits."""
    found, lines_left, bytes_left = [], MAX_LINES, MAX_BYTES
    for path in sorted(old.keys() | new.keys(), key=lambda path: (not path.endswith(".py"), path)):
        if old.get(path) == new.get(path):
            continue
        change = "added" if path not in old else "removed" if path not in new else "changed"
        both = old.get(path, b""), new.get(path, b"")
        size = sum(map(len, both))
        if any(b"\0" in data for data in both):
            found.append(FileDiff(path, change, [], "It is not text."))
            continue
        before, after = (data.splitlines() if size <= bytes_left else [] for data in both)
        if size > bytes_left or len(before) + len(after) > lines_left:
            found.append(FileDiff(path, change, [], "It is too long to show here."))
            continue
        lines_left -= len(before) + len(after)
        bytes_left -= size
        groups = SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT)
        hunks = [
            [line for edit in group for line in _lines(before, after, *edit)] for group in groups
        ]
        note = "" if hunks else "Only its line ends differ." if before else "It is empty."
        found.append(FileDiff(path, change, hunks, note))
    return found


def _lines(
    before: list[bytes], after: list[bytes], tag: str, i1: int, i2: int, j1: int, j2: int
) -> Iterator[Line]:
    same = tag == "equal"
    for i in range(i1, i2):
        text = before[i].decode(errors="replace")
        yield Line("same" if same else "removed", i + 1, j1 + i - i1 + 1 if same else None, text)
    for j in () if same else range(j1, j2):
        yield Line("added", None, j + 1, after[j].decode(errors="replace"))

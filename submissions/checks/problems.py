"""A problem found by the checks, and the exception that reports all of them at once."""

from collections.abc import Iterable
from typing import NamedTuple

from zorlek.lib.text import escaped

INVALID_PACKAGE = "invalid_package"
SANDBOX_BREAKOUT = "sandbox_breakout"
MAX_LISTED = 100
MAX_SENTENCE = 600


class Problem(NamedTuple):
    """`file` is empty for the package as a whole, and `line` is 0 for a file as a whole."""

    file: str
    line: int
    text: str
    reason: str = INVALID_PACKAGE

    def __str__(self) -> str:
        place = f"{self.file[-200:]}, line {self.line}" if self.line else self.file[-200:]
        sentence = f"{place}: {self.text}" if place else self.text
        # Names come from the upload, and the sentence goes to terminals and mail.
        return escaped(sentence[:MAX_SENTENCE])


class Rejected(Exception):
    """The package cannot run. It is only `disqualified` when nothing else is wrong with it."""

    def __init__(
        self, problems: Iterable[Problem], warnings: Iterable[Problem] = (), entry: str = ""
    ) -> None:
        self.entry = entry  # the entry class and its place, if one was found
        found = list(problems)
        invalid = any(problem.reason == INVALID_PACKAGE for problem in found)
        self.status = "rejected" if invalid else "disqualified"
        self.reason = INVALID_PACKAGE if invalid else SANDBOX_BREAKOUT
        self.problems = sentences(found)
        self.warnings = sentences(warnings)
        super().__init__(" ".join(self.problems))


def sentences(problems: Iterable[Problem]) -> list[str]:
    ordered = sorted(set(problems))
    listed = [str(problem) for problem in ordered[:MAX_LISTED]]
    if len(ordered) > MAX_LISTED:
        listed.append(f"There are {len(ordered) - MAX_LISTED:,} more.")
    return listed

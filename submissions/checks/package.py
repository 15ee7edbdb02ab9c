"""An opened upload: its files, its entry point and its pins."""

import ast
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from submissions.checks import requirements
from submissions.checks.archive import unpack
from submissions.checks.entry_point import PREFERRED_FILE, EntryPoint, find_entry_point
from submissions.checks.imports import own_modules
from submissions.checks.problems import Problem, Rejected, sentences
from submissions.checks.reachability import reached
from submissions.checks.sources import Trees, parse_sources


@dataclass(frozen=True)
class Package:
    sha256: str
    files: Mapping[str, bytes]
    entry: EntryPoint
    pins: Mapping[str, str]
    warnings: tuple[str, ...] = ()
    params: Mapping[str, Any] = field(default_factory=dict)  # a backtest's class attributes

    @property
    def modules(self) -> frozenset[str]:
        """The names under which the bot might import its own code."""
        return own_modules(self.files)

    def write_to(self, folder: Path) -> None:
        for name, data in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


class PartialPackage:
    """As much of an upload as can be made out, and what is wrong with it so far."""

    def __init__(self, data: bytes, entry_class: str | None = None) -> None:
        self.sha256 = hashlib.sha256(data).hexdigest()
        self.files, self.problems = unpack(data)
        self.trees: Trees
        self.trees, broken = parse_sources(self.files)
        self.entry, faults = find_entry_point(self.trees, entry_class)
        needed = self._needed([problem.file for problem in broken])
        self.notes = [
            problem._replace(text=f"{problem.text} The bot does not import it, so it is ignored.")
            for problem in broken
            if problem.file not in needed
        ]
        self.problems += [problem for problem in broken if problem.file in needed]
        # The entry point may well be in the file that does not parse.
        self.problems += faults if self.entry or not broken else []
        self.pins: dict[str, str] = {}
        self.required: set[str] = set()
        self.requirements_file = self._requirements_file()
        if path := self.requirements_file:
            self.pins, self.required, wrong, notes = requirements.read_pins(path, self.files[path])
            self.problems += wrong
            self.notes += notes

    def package(self, warnings: list[Problem]) -> Package:
        if self.entry is None:
            raise Rejected(self.problems, warnings)
        return Package(self.sha256, self.files, self.entry, self.pins, tuple(sentences(warnings)))

    def _needed(self, broken: list[str]) -> set[str]:
        """Of the files that do not parse, those that the bot may import, or that may be the bot."""
        entry = self.entry
        if not broken or entry is None:
            return set(broken)
        blanks = {path: ast.Module([], []) for path in broken}
        places = reached(self.trees | blanks, entry)
        subclass = rb"class \w+\([^)]{0,200}\b%s\b" % re.escape(entry.name.encode())
        other_bot = re.compile(rb"def on_tick\b|" + subclass)
        return {
            path
            for path, blank in blanks.items()
            if blank in places
            or (entry.file != PREFERRED_FILE and PurePosixPath(path).name == PREFERRED_FILE)
            or (entry.file != PREFERRED_FILE and other_bot.search(self.files[path]))
        }

    def _requirements_file(self) -> str | None:
        """At the top or, failing that, in a folder on the way to the entry point."""
        paths = {path.lower(): path for path in self.files}
        folders = PurePosixPath(self.entry.file.lower() if self.entry else "bot.py").parents
        wanted = (str(folder / requirements.FILE) for folder in reversed(folders))
        return next((paths[path] for path in wanted if path in paths), None)


def load(data: bytes, entry_class: str | None = None) -> Package:
    """Opens a version without the checks, so that an accepted one can always be replayed."""
    return PartialPackage(data, entry_class).package([])

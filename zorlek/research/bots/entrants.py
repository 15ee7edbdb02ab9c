"""The bots of a backtest: checked, named and ready to play."""

import ast
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import metadata
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Self

from django.utils.text import slugify

from arena.sandbox import runtimes
from arena.sandbox.inprocess import InProcessBot
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import why_no_sandbox
from seasons.rules import Rules
from submissions.checks.entry_point import class_of
from submissions.checks.inspection import inspect
from submissions.checks.package import Package
from submissions.checks.problems import Rejected
from submissions.checks.requirements import importable
from submissions.checks.sources import parse_sources
from submissions.checks.zips import pack
from submissions.starters import STARTERS
from zorlek.lib.errors import InputError
from zorlek.research.bots.classes import ClassBot, empty_package
from zorlek.research.bots.definitions import definition_of
from zorlek.research.bots.params import (
    Types,
    derived_warnings,
    object_params,
    read_params,
    types_in_source,
    types_of_class,
)

Bot = str | PathLike[str] | type

_BREAKPOINT = re.compile(rb"\b(breakpoint|set_trace)\(")


@dataclass(frozen=True)
class Entrant:
    """Plain data, so that a sweep can send it to other processes."""

    name: str
    package: Package
    warnings: list[str]
    lock: str | None = None  # None to run in this process
    bot_class: type | None = None

    @property
    def entry(self) -> str:
        return self.package.entry.name if self.bot_class else str(self.package.entry)

    @property
    def debugged(self) -> bool:
        """Whether a debugger's prompt may need the terminal."""
        return self.lock is None and any(map(_BREAKPOINT.search, self.package.files.values()))

    @cached_property
    def types(self) -> Types:
        return types_of_class(self.bot_class) if self.bot_class else types_in_source(self.package)

    def with_params(self, given: Mapping[str, object]) -> Self:
        if not given:
            return self
        objects = object_params(given, self.bot_class) if self.bot_class else {}
        plain = {name: value for name, value in given.items() if name not in objects}
        params = read_params(self.types, plain, self.package.entry.name) | objects
        warnings = self.warnings + self.derived_warnings(params)
        return replace(self, package=replace(self.package, params=params), warnings=warnings)

    def derived_warnings(self, names: Collection[str]) -> list[str]:
        if not self.bot_class:
            entry = class_of(parse_sources(self.package.files)[0], self.package.entry)
            return derived_warnings((each.node for each in entry.lineage()), names)
        with suppress(InputError):  # its source is lost
            node = definition_of(self.bot_class).parse()
            return derived_warnings([node] if isinstance(node, ast.ClassDef) else [], names)
        return []

    def player(self, rules: Rules) -> InProcessBot | SandboxedBot:
        if self.bot_class:
            return ClassBot(self.bot_class, dict(self.package.params))
        if self.lock is None:
            return InProcessBot(self.package, sys.stderr if self.debugged else None)
        return SandboxedBot(self.package, self.lock, rules)


def load(bot: Bot, in_process: bool, trusted: bool = True) -> Entrant:
    """Raises `Rejected` if it fails the package checks.

    A class always runs in this process, and so does a trusted bot on a machine with no sandbox.
    """
    if isinstance(bot, str | PathLike):
        data = pack(Path(bot).expanduser())
        return _checked(_slug(Path(bot).resolve().stem), data, in_process, trusted)
    package = empty_package(bot)
    return Entrant(_slug(bot.__name__), package, [], bot_class=bot)


def load_rivals(own: Entrant, rivals: Sequence[Bot], in_process: bool) -> list[Entrant]:
    """Paths, classes or starters by name. One that fails the checks is an `InputError`."""
    entrants = [own]
    for rival in rivals:
        starter = STARTERS.get(rival.lower()) if isinstance(rival, str) else None
        try:
            if starter and not Path(str(rival)).exists():
                entrant = _checked(starter.name, starter.package(), in_process, trusted=True)
            else:
                entrant = load(rival, in_process, trusted=False)
        except Rejected as refusal:
            raise InputError(f"{rival} cannot play: {' '.join(refusal.problems)}") from None
        taken = [earlier.name for earlier in entrants]
        names = (f"{entrant.name}-{number}" if number > 1 else entrant.name for number in count(1))
        entrants.append(replace(entrant, name=next(name for name in names if name not in taken)))
    return entrants[1:]


def refused_parameter(entrant: Entrant, log: str) -> str | None:
    """Why a parameter cannot take effect, which only shows once the bot is built."""
    found = re.search(r"loader\.ParameterError: (.*)", log) if entrant.package.params else None
    return found[1] if found else None


def missing_pins(entrant: Entrant, log: str) -> str | None:
    """What to install, if an in-process bot failed to import a package that it pins."""
    lacking = re.findall(r"ModuleNotFoundError: No module named '(\w+)", log)
    pins = entrant.package.pins
    if entrant.lock is not None or importable(pins).isdisjoint(lacking):
        return None
    wanted = " ".join(f"{name}=={version}" for name, version in pins.items() if not _version(name))
    return (
        f"--in-process uses this environment, which lacks what {entrant.name} pins. "
        f"Install it with: pip install {wanted}"
        if wanted
        else None
    )


def _checked(name: str, data: bytes, in_process: bool, trusted: bool) -> Entrant:
    package = inspect(data)
    warnings = list(package.warnings)
    if lacking := None if in_process else why_no_sandbox():
        if not trusted:
            raise InputError(f"{lacking} If you trust the code of {name}, add --in-process.")
        warnings.insert(0, f"{lacking} So {name} runs in this process, with no isolation or caps.")
    if in_process or lacking:
        return Entrant(name, package, warnings + _unmet_pins(package))
    lock = runtimes.resolve(package.pins)
    runtimes.runtime(lock)
    return Entrant(name, package, warnings, lock)


def _slug(name: str) -> str:
    return slugify(name)[:60] or "bot"


def _version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)


def _unmet_pins(package: Package) -> list[str]:
    warnings = []
    for name, pinned in package.pins.items():
        if pinned != (installed := _version(name)):
            has = f"{name} {installed}" if installed else f"no {name}"
            warnings.append(f"--in-process uses this environment, which has {has}, not {pinned}.")
    return warnings

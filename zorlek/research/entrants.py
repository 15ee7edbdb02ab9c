"""The bots of a backtest: checked, named and ready to play."""

import re
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import metadata
from itertools import count
from pathlib import Path

from django.utils.text import slugify
from rich.console import Console

from arena.sandbox import runtimes
from arena.sandbox.inprocess import InProcessBot
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from seasons.rules import Rules
from submissions.checks.inspection import inspect
from submissions.checks.package import Package
from submissions.checks.problems import Rejected
from submissions.checks.zips import pack
from submissions.starters import STARTERS
from zorlek.lib.errors import InputError

_BREAKPOINT = re.compile(rb"\b(breakpoint|set_trace)\(")


@dataclass(frozen=True)
class Entrant:
    name: str
    package: Package
    player: InProcessBot | SandboxedBot
    warnings: list[str]
    lock: str = ""
    debugged: bool = False  # its debugger's prompt needs the terminal


def load(
    bot: Path, rivals: list[str], rules: Rules, in_process: bool, stack: ExitStack
) -> list[Entrant]:
    """The builder's own bot comes first. A rival that fails the checks is an `InputError`."""
    entrants = [_entrant(_name(bot, []), pack(bot), rules, in_process)]
    for rival in rivals:
        path, starter = Path(rival), STARTERS.get(rival.lower())
        try:
            data = starter.package() if starter and not path.exists() else pack(path)
            entrants.append(_entrant(_name(path, entrants), data, rules, in_process))
        except Rejected as refusal:
            raise InputError(f"{rival} cannot play: {' '.join(refusal.problems)}") from None
    for entrant in entrants:
        stack.callback(entrant.player.close)
    return entrants


def _entrant(name: str, data: bytes, rules: Rules, in_process: bool) -> Entrant:
    package = inspect(data)
    warnings = list(package.warnings)
    if in_process:
        debugged = any(map(_BREAKPOINT.search, package.files.values()))
        player = InProcessBot(package, echo=sys.stderr if debugged else None)
        return Entrant(name, package, player, warnings + _unmet_pins(package), debugged=debugged)
    with Console(stderr=True).status("Starting the sandbox. New pins take a minute to install."):
        self_test()
        lock = runtimes.resolve(package.pins)
        runtimes.runtime(lock)
    return Entrant(name, package, SandboxedBot(package, lock, rules), warnings, lock)


def _name(path: Path, earlier: list[Entrant]) -> str:
    base = slugify(path.resolve().stem)[:60] or "bot"
    names = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(name for name in names if name not in [entrant.name for entrant in earlier])


def _unmet_pins(package: Package) -> list[str]:
    warnings = []
    for name, pinned in package.pins.items():
        installed = [found.version for found in metadata.distributions(name=name)]
        if pinned not in installed:
            has = f"{name} {installed[0]}" if installed else f"no {name}"
            warnings.append(f"--in-process uses this environment, which has {has}, not {pinned}.")
    return warnings

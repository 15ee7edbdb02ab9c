"""The one class that the platform builds and calls."""

import ast
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from submissions.checks.classes import Class, find_classes
from submissions.checks.problems import Problem
from submissions.checks.sources import Trees, dotted_name

PREFERRED_FILE = "bot.py"
MAX_CLASSES = 2_000
_TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")


class EntryPoint(NamedTuple):
    file: str
    line: int
    name: str
    module: str | None  # None where a dot in the path keeps it from being imported by name
    paths: tuple[str, ...]  # the folders that belong on `sys.path`, relative to the package


def find_entry_point(trees: Trees) -> tuple[EntryPoint | None, list[Problem]]:
    if sum(isinstance(node, ast.ClassDef) for t in trees.values() for node in t.body) > MAX_CLASSES:
        return None, [Problem("", 0, f"The package has more than {MAX_CLASSES:,} classes.")]
    bots = [found for found in find_classes(trees) if found.member("on_tick")]
    # A test's stand-in may inherit from the bot, and an interface describes one. Neither is it.
    bots = _preferring(bots, lambda bot: not _TEST_FILE.search(bot.file))
    inherited = {ancestor for bot in bots for ancestor in bot.lineage()[1:]}
    bots = _preferring([bot for bot in bots if bot not in inherited], _is_concrete)
    chosen = _preferring(bots, lambda bot: PurePosixPath(bot.file).name == PREFERRED_FILE)
    chosen = _preferring(chosen, lambda bot: bot.file == PREFERRED_FILE)
    if not chosen:
        text = "No class has an on_tick method. Define one at the top level of a .py file."
        return None, [Problem("", 0, text)]
    if len(chosen) > 1:
        names = ", ".join(f"{b.node.name} ({b.file}, line {b.node.lineno})" for b in chosen)
        text = (
            f"Several classes could be the entry point. Keep just one of them in bot.py: {names}."
        )
        return None, [Problem("", 0, text)]
    return _entry_point(chosen[0], trees), _faults(chosen[0])


def _preferring(bots: list[Class], wanted: Callable[[Class], object]) -> list[Class]:
    return [bot for bot in bots if wanted(bot)] or bots


def _is_concrete(bot: Class) -> bool:
    marks = [*bot.node.bases, *getattr(bot.member("on_tick"), "decorator_list", [])]
    return not any(dotted_name(mark).endswith(("Protocol", "abstractmethod")) for mark in marks)


def _entry_point(bot: Class, trees: Trees) -> EntryPoint:
    path = PurePosixPath(bot.file)
    parts = path.parent.parts if path.stem == "__init__" and path.parent.parts else None
    parts = parts or path.with_suffix("").parts
    module = None if any("." in part for part in parts) else ".".join(parts)
    # Code under src/ and the like is written to be run from there.
    folders = [str(p) for p in reversed(path.parents[:-1]) if str(p / "__init__.py") not in trees]
    return EntryPoint(bot.file, bot.node.lineno, bot.node.name, module, (".", *folders))


def _faults(bot: Class) -> list[Problem]:
    """Only what is certain from the class's own body. The trial run finds the rest."""
    faults = []
    for method in (bot.member("on_tick"), bot.member("__init__")):
        if method not in bot.node.body or bot.node.decorator_list:
            continue
        match method:
            case ast.AsyncFunctionDef(name="on_tick", decorator_list=[]):
                text = "on_tick must be a plain method, not async. It may call asyncio.run."
                faults.append(Problem(bot.file, method.lineno, text))
            case ast.FunctionDef(name="__init__", decorator_list=[], args=args) if _required(args):
                text = f"{bot.node.name} is built with no arguments, so give each one a default."
                faults.append(Problem(bot.file, method.lineno, text))
    return faults


def _required(args: ast.arguments) -> bool:
    return len(args.posonlyargs + args.args) - len(args.defaults) > 1 or None in args.kw_defaults

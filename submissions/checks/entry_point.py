"""Finds a package's entry point: the one class that the platform builds and calls."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from submissions.checks.conditions import outcome
from submissions.checks.problems import Problem
from submissions.checks.sources import Trees, dotted_name, imported, locate
from zorlek.lib.text import escaped

# A chain of imports or aliases longer than this is a cycle.
MAX_HOPS = 30

PREFERRED_FILE = "bot.py"
MAX_CLASSES = 2_000
_TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")


@dataclass(eq=False)
class Class:
    file: str
    node: ast.ClassDef
    bases: list["Class"] = field(default_factory=list)

    def lineage(self) -> list["Class"]:
        """Itself, then its ancestors within the package, nearest first."""
        found = [self]
        for member in found:
            found += [base for base in member.bases if base not in found]
        return found

    def member(self, name: str) -> ast.stmt | None:
        """The statement that defines an attribute, its own or inherited."""
        for ancestor in self.lineage():
            for statement in reversed(list(_statements(ancestor.node.body))):
                if name in _defined(statement):
                    return statement
        return None


def find_classes(trees: Trees) -> list[Class]:
    """Those that can be imported by name: of two with one name, the later."""
    scopes = _Scopes(trees)
    for path, bindings in scopes.bindings.items():
        for position, (_, value) in enumerate(bindings):
            if isinstance(value, Class):
                names = [dotted_name(_unsubscripted(base)) for base in value.node.bases]
                found = [scopes.resolve(path, name, position) for name in names if name]
                value.bases = [base for base in found if base]
    latest = {
        (path, name): value
        for path, bindings in scopes.bindings.items()
        for name, value in bindings
        if isinstance(value, Class)
    }
    return list(latest.values())


@dataclass(frozen=True)
class _Import:
    dotted: str


class _Scopes:
    """What each module binds, in order: a class, an import, or another name (an alias)."""

    def __init__(self, trees: Trees) -> None:
        self.bindings = {path: list(_bindings(path, tree)) for path, tree in trees.items()}
        self._places: dict[tuple[str, str], list[int]] = {}
        for path, bindings in self.bindings.items():
            for position, (name, _) in enumerate(bindings):
                self._places.setdefault((path, name), []).append(position)

    def resolve(self, path: str, dotted: str, before: int) -> Class | None:
        pending: list[tuple[str, str, int | None]] = [(path, dotted, before)]
        for file, wanted, limit in pending:
            name, dot, rest = wanted.partition(".")
            places = self._places.get((file, name), []) + self._places.get((file, "*"), [])
            for place in sorted(places[-MAX_HOPS:], reverse=True):
                if (limit is not None and place >= limit) or len(pending) > MAX_HOPS:
                    continue
                bound, value = self.bindings[file][place]
                if isinstance(value, Class):
                    return None if rest else value
                if isinstance(value, str):
                    pending.append((file, value + dot + rest, place))
                elif bound == "*":
                    pending += self._inside(file, value.dotted.removesuffix("*") + wanted)
                else:
                    pending += self._inside(file, value.dotted + dot + rest)
        return None

    def _inside(self, importer: str, dotted: str) -> list[tuple[str, str, None]]:
        """Splits a dotted name into the package's file and the name within it."""
        dots = dotted[: len(dotted) - len(dotted.lstrip("."))]
        parts = dotted.lstrip(".").split(".")
        for cut in reversed(range(0 if dots else 1, len(parts))):
            if file := locate(dots + ".".join(parts[:cut]), importer, self.bindings):
                return [(file, ".".join(parts[cut:]), None)]
        return []


def _bindings(path: str, tree: ast.Module) -> Iterator[tuple[str, Class | _Import | str]]:
    for statement in _statements(tree.body):
        match statement:
            case ast.ClassDef(name=name):
                yield name, Class(path, statement)
            case ast.Import() | ast.ImportFrom():
                yield from ((name, _Import(dotted)) for name, dotted in imported(statement))
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                if alias := dotted_name(_unsubscripted(value)):
                    yield name, alias


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A scope's own statements, with those inside its `if`, `try` and `with` blocks."""
    pending = body[::-1]
    while pending:
        match statement := pending.pop():
            case ast.If(test=test, body=then, orelse=otherwise):
                inner = {True: then, False: otherwise, None: then + otherwise}[outcome(test)]
            case ast.Try(body=tried, handlers=handlers, orelse=otherwise):
                inner = [s for handler in handlers for s in handler.body] + tried + otherwise
            case ast.With(body=inner):
                pass
            case _:
                inner = []
                yield statement
        pending += reversed(inner)


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return [name]
        case ast.Assign(targets=targets):
            return [dotted_name(target) for target in targets]
        case ast.AnnAssign(target=target, value=ast.expr()):
            return [dotted_name(target)]
        case ast.ImportFrom():
            return [name for name, _ in imported(statement)]
    return []


def _unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


class EntryPoint(NamedTuple):
    file: str
    line: int
    name: str
    module: str | None  # None where a dot in the path keeps it from being imported by name
    paths: tuple[str, ...]  # the folders that belong on `sys.path`, relative to the package

    def __str__(self) -> str:
        return f"{_label(self.name, self.file)}line {self.line})"


def find_entry_point(
    trees: Trees, entry_class: str | None = None
) -> tuple[EntryPoint | None, list[Problem]]:
    """A stored version or bundle passes the `entry_class` that it recorded, and so keeps it."""
    if sum(isinstance(node, ast.ClassDef) for t in trees.values() for node in t.body) > MAX_CLASSES:
        return None, [Problem("", 0, f"The package has more than {MAX_CLASSES:,} classes.")]
    bots = [found for found in find_classes(trees) if found.member("on_tick")]
    # Skip test doubles that inherit from the bot, and abstract interfaces.
    bots = _preferring(bots, lambda bot: not _TEST_FILE.search(bot.file))
    if entry_class == "":
        # It was stored before classes were recorded, when a subclass in any file came first.
        chosen = _preferring_bot_py(_most_derived(bots))
    else:
        recorded = [bot for bot in bots if entry_class and _is_named(bot, entry_class)]
        chosen = recorded or _most_derived(_preferring_bot_py(bots))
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


def class_of(trees: Trees, entry: EntryPoint) -> Class:
    return next(c for c in find_classes(trees) if (c.file, c.node.name) == (entry.file, entry.name))


def _preferring(bots: list[Class], wanted: Callable[[Class], object]) -> list[Class]:
    return [bot for bot in bots if wanted(bot)] or bots


def _preferring_bot_py(bots: list[Class]) -> list[Class]:
    """Those in the top bot.py or, failing that, in one further down, such as src/bot.py."""
    bots = _preferring(
        bots, lambda bot: PurePosixPath(bot.file).name == PREFERRED_FILE and _is_concrete(bot)
    )
    return _preferring(bots, lambda bot: bot.file == PREFERRED_FILE and _is_concrete(bot))


def _most_derived(bots: list[Class]) -> list[Class]:
    inherited = {ancestor for bot in bots for ancestor in bot.lineage()[1:]}
    return _preferring([bot for bot in bots if bot not in inherited], _is_concrete)


def _is_named(bot: Class, entry_class: str) -> bool:
    """On any line, since a bundle may be rerun with a copy of the bot that has been edited."""
    return entry_class.startswith(_label(bot.node.name, bot.file))


def _label(name: str, file: str) -> str:
    return escaped(f"{name:.100} ({file[-200:]}, ")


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

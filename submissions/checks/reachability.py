"""Which of a package's code a run can reach.

Builders leave training scripts, tests and plotting helpers beside a bot. What those import is no
breakout, so the source only counts against a bot along paths that lead from its entry point.
Wherever that takes a guess, the code is only perhaps reached.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from submissions.checks.conditions import catches_imports, exits_on_a_switch, is_switch, outcome
from submissions.checks.entry_point import EntryPoint
from submissions.checks.sources import Trees, dotted_name, imported, locate

_CALLED_FOR_THE_BOT = ("on_tick", "__init__", "__post_init__")

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Reach(IntEnum):
    PERHAPS = 1  # behind a switch, in an `except` block, or by a name that may mean something else
    SURELY = 2


class Place(NamedTuple):
    file: str
    reach: Reach
    in_function: bool = False
    caught: bool = False  # a failed import here would be caught

    def uncertain(self) -> "Place":
        return self._replace(reach=Reach.PERHAPS)


def reached(trees: Trees, entry: EntryPoint | None) -> dict[ast.AST, Place]:
    """Every node that a run may get to. With no entry point, any file's top level counts."""
    walk = _Walk(trees)
    start = Place("", Reach.SURELY)
    for name in (*_CALLED_FOR_THE_BOT, *([entry.name] if entry else [])):
        walk.use(name, start)
    for file in [entry.file] if entry else trees:
        walk.enter(file, start)
    return walk.run()


class _Walk:
    """The body of a function or class is reached once reached code uses its name."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._pending: list[tuple[ast.AST, Place]] = []
        self._places: dict[ast.AST, Place] = {}
        self._uses: dict[str, Place] = {}
        self._defined: dict[str, list[tuple[Definition, Place]]] = defaultdict(list)
        nodes = (node for tree in trees.values() for node in ast.walk(tree))
        self._definition_counts = Counter(
            node.name for node in nodes if isinstance(node, Definition)
        )
        # Names whose attributes are certain to be the package's own functions.
        self._owners = {"self", "cls"} | {PurePosixPath(path).stem for path in trees}

    def enter(self, file: str, origin: Place) -> None:
        packages = [str(folder / "__init__.py") for folder in PurePosixPath(file).parents[:-1]]
        for path in (*packages, file):
            if path in self._trees:
                place = Place(path, origin.reach, caught=origin.caught)
                self._pending.append((self._trees[path], place))

    def use(self, name: str, place: Place) -> None:
        if name not in self._uses or self._uses[name].reach < place.reach:
            self._uses[name] = place
            for definition, defined in self._defined[name]:
                self._open(definition, defined, place)

    def run(self) -> dict[ast.AST, Place]:
        while self._pending:
            node, place = self._pending.pop()
            if node not in self._places or self._places[node].reach < place.reach:
                self._places[node] = place
                self._visit(node, place)
        return self._places

    def _visit(self, node: ast.AST, place: Place) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._defined[node.name].append((node, place))
                if node.name in self._uses:
                    self._open(node, place, self._uses[node.name])
            case ast.If() | ast.IfExp() | ast.While():
                self._block([node.test], place)
                known = outcome(node.test)
                # The trial run settles a condition that is met on import, so that needs no guess.
                unsure = known is None and (not place.in_function or is_switch(node.test))
                for branch, skipped_when in ((node.body, False), (node.orelse, True)):
                    if known is not skipped_when:
                        nodes = branch if isinstance(branch, list) else [branch]
                        self._block(nodes, place.uncertain() if unsure else place)
            case ast.Try() | ast.TryStar():
                caught = place.caught or any(map(catches_imports, node.handlers))
                self._block(node.body, place._replace(caught=caught))
                self._block(node.orelse + node.finalbody, place)
                self._block(node.handlers, place.uncertain())
            case ast.With(items=[ast.withitem(context_expr=ast.Call(func=manager)), *_]):
                caught = place.caught or dotted_name(manager).endswith("suppress")
                self._block([*node.items, *node.body], place._replace(caught=caught))
            case ast.Import() | ast.ImportFrom():
                for dotted in _modules(node):
                    if file := locate(dotted, place.file, self._trees):
                        self.enter(file, place)
            case ast.BoolOp(values=[first, *others]):
                self._block([first], place)
                self._block(others, place.uncertain())
            case ast.Match():
                self._block([node.subject], place)
                self._block(node.cases, place.uncertain())
            case ast.Lambda():
                self._block([node.body], place.uncertain())
            case _:
                if isinstance(node, ast.Call):
                    self._call(node.func, place)
                elif isinstance(node, ast.Name | ast.Attribute):
                    self.use(
                        node.id if isinstance(node, ast.Name) else node.attr, place.uncertain()
                    )
                children = ast.iter_child_nodes(node)
                self._block([c for c in children if not isinstance(c, ast.Constant)], place)

    def _block(self, nodes: Iterable[ast.AST], place: Place) -> None:
        for node in nodes:
            self._pending.append((node, place))
            if isinstance(node, ast.If) and exits_on_a_switch(node):
                place = place.uncertain()

    def _call(self, callee: ast.expr, place: Place) -> None:
        owner, _, name = dotted_name(callee).rpartition(".")
        if self._definition_counts[name] == 1 and (not owner or owner in self._owners):
            self.use(name, place)

    def _open(self, definition: Definition, defined: Place, user: Place) -> None:
        reach = min(defined.reach, user.reach)
        in_function = defined.in_function or not isinstance(definition, ast.ClassDef)
        place = Place(defined.file, reach, in_function, user.caught)
        for base in getattr(definition, "bases", []):
            self._call(base, place)
            self._block([base], place)
        self._block([*definition.decorator_list, *definition.body], place)


def _modules(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    else:
        yield "." * node.level + (node.module or "")
        yield from (dotted for _, dotted in imported(node))

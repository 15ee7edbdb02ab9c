"""Which of a package's code a run gets to.

Builders leave training scripts, tests and plotting helpers beside a bot. What those import is no
breakout, so the source only counts against a bot along paths that lead from its entry point.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from submissions.checks.guards import is_switch, outcome
from submissions.checks.sources import Trees, dotted_name, imported, locate

_IMPORT_ERRORS = {"", "BaseException", "Exception", "ImportError", "ModuleNotFoundError"}
_ENTERED = ("on_tick", "__init__", "__post_init__")
_LEAVES = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class Reach(IntEnum):
    PERHAPS = 1  # behind a switch, or in an `except` block
    SURELY = 2


class Place(NamedTuple):
    file: str
    reach: Reach
    in_function: bool = False
    caught: bool = False  # a failed import here would be caught

    def doubted(self) -> "Place":
        return self._replace(reach=Reach.PERHAPS)


def reached(trees: Trees, roots: Iterable[str]) -> dict[ast.AST, Place]:
    """Every node that importing `roots` and calling their bot may get to."""
    walk = _Walk(trees)
    for root in roots:
        walk.enter(root, Place(root, Reach.SURELY))
    return walk.run()


class _Walk:
    """A function is reached once reached code mentions its name."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._pending: list[tuple[ast.AST, Place]] = []
        self._places: dict[ast.AST, Place] = {}
        self._mentions: dict[str, Place] = dict.fromkeys(_ENTERED, Place("", Reach.SURELY))
        self._functions: dict[str, list[tuple[list[ast.stmt], Place]]] = defaultdict(list)

    def enter(self, file: str, origin: Place) -> None:
        packages = [str(folder / "__init__.py") for folder in PurePosixPath(file).parents[:-1]]
        for path in (*packages, file):
            if path in self._trees:
                place = Place(path, origin.reach, caught=origin.caught)
                self._pending.append((self._trees[path], place))

    def run(self) -> dict[ast.AST, Place]:
        while self._pending:
            node, place = self._pending.pop()
            if node not in self._places or self._places[node].reach < place.reach:
                self._places[node] = place
                self._visit(node, place)
        return self._places

    def _visit(self, node: ast.AST, place: Place) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._pending += [(decorator, place) for decorator in node.decorator_list]
                self._functions[node.name].append((node.body, place))
                if mention := self._mentions.get(node.name):
                    self._call(node.body, place, mention)
                elif node.decorator_list:
                    self._call(node.body, place, place.doubted())
            case ast.If() | ast.IfExp() | ast.While():
                self._pending.append((node.test, place))
                known = outcome(node.test)
                inner = place.doubted() if _is_doubtful(node.test, place) else place
                for branch, skipped_when in ((node.body, False), (node.orelse, True)):
                    if known is not skipped_when:
                        self._block(branch if isinstance(branch, list) else [branch], inner)
            case ast.Try() | ast.TryStar():
                caught = place.caught or any(map(_catches_imports, node.handlers))
                self._block(node.body, place._replace(caught=caught))
                self._block(node.orelse + node.finalbody, place)
                self._pending += [(handler, place.doubted()) for handler in node.handlers]
            case ast.With(items=[ast.withitem(context_expr=ast.Call(func=manager)), *_]):
                caught = place.caught or dotted_name(manager).endswith("suppress")
                self._block([*node.items, *node.body], place._replace(caught=caught))
            case ast.Import() | ast.ImportFrom():
                for dotted in _modules(node):
                    if file := locate(dotted, place.file, self._trees):
                        self.enter(file, place)
            case ast.BoolOp(values=[first, *others]):
                self._block([first], place)
                self._block(others, place.doubted())
            case ast.Match():
                self._block([node.subject], place)
                self._block(node.cases, place.doubted())
            case _:
                if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                    self._mention(node.id if isinstance(node, ast.Name) else node.attr, place)
                children = ast.iter_child_nodes(node)
                self._block([c for c in children if not isinstance(c, ast.Constant)], place)

    def _block(self, nodes: Iterable[ast.AST], place: Place) -> None:
        for node in nodes:
            self._pending.append((node, place))
            # After `if not DEBUG: return`, the rest is behind that switch too.
            if isinstance(node, ast.If) and _leaves_on_a_switch(node):
                place = place.doubted()

    def _mention(self, name: str, place: Place) -> None:
        if name not in self._mentions or self._mentions[name].reach < place.reach:
            self._mentions[name] = place
            for body, defined in self._functions[name]:
                self._call(body, defined, place)

    def _call(self, body: list[ast.stmt], defined: Place, caller: Place) -> None:
        reach = min(defined.reach, caller.reach)
        self._block(body, Place(defined.file, reach, in_function=True, caught=caller.caught))


def _is_doubtful(test: ast.expr, place: Place) -> bool:
    # The trial run settles a condition that is met on import, so there is no need to guess.
    return outcome(test) is None and (not place.in_function or is_switch(test))


def _leaves_on_a_switch(node: ast.If) -> bool:
    return isinstance(node.body[-1], _LEAVES) and is_switch(node.test)


def _catches_imports(handler: ast.ExceptHandler) -> bool:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return any((dotted_name(kind) if kind else "") in _IMPORT_ERRORS for kind in kinds)


def _modules(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    else:
        yield "." * node.level + (node.module or "")
        yield from (dotted for _, dotted in imported(node))

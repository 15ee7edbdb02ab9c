"""Source as runs of syntax nodes, leaving out what is easy to change in a copy.

Names, constants, comments, docstrings, annotations and imports are masked or dropped. Each function
is read on its own, so moving one about or into another file changes nothing.
"""

import ast
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from submissions.checks.sources import Trees

RUN = 12  # nodes

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SILENT = (ast.Import, ast.ImportFrom, ast.Pass, ast.expr_context)
_IGNORED_FIELDS = ("annotation", "returns", "decorator_list", "bases", "simple")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict)


class Span(NamedTuple):
    file: str
    first: int
    last: int


class Shape(NamedTuple):
    digest: int
    span: Span


def shapes(trees: Trees) -> Iterator[Shape]:
    """In the order of the source."""
    for path, tree in trees.items():
        scopes: list[ast.AST] = [tree]
        for scope in scopes:
            kinds, lines = _flatten(scope, scopes)
            for start in range(len(kinds) - RUN + 1):
                text = " ".join(kinds[start : start + RUN]).encode()
                digest = int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
                covered = lines[start : start + RUN]
                yield Shape(digest, Span(path, min(covered), max(covered)))


def _flatten(scope: ast.AST, inner: list[ast.AST]) -> tuple[list[str], list[int]]:
    """A scope's node types, depth first, with their lines. Its nested scopes go to `inner`."""
    kinds, lines = [], []
    pending = [(child, getattr(scope, "lineno", 1)) for child in reversed(_children(scope))]
    while pending:
        node, line = pending.pop()
        line = getattr(node, "lineno", line)
        if isinstance(node, _SCOPES):
            inner.append(node)
        elif not _is_silent(node):
            kinds.append(kind := _kind(node))
            lines.append(line)
            if kind != "Constant":
                pending += [(child, line) for child in reversed(_children(node))]
    return kinds, lines


def _children(node: ast.AST) -> list[ast.AST]:
    values = [value for name, value in ast.iter_fields(node) if name not in _IGNORED_FIELDS]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, ast.AST)]


def _is_silent(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
            return True
    return isinstance(node, _SILENT)


def _kind(node: ast.AST) -> str:
    if _is_constant(node):
        return "Constant"
    return "Assign" if isinstance(node, ast.AnnAssign) else type(node).__name__


def _is_constant(node: ast.AST) -> bool:
    """A negative number and a whole table of numbers are each one constant, however retuned."""
    pending = [node]
    for each in pending:
        if isinstance(each, _DISPLAYS) or isinstance(getattr(each, "op", None), ast.USub):
            pending += ast.iter_child_nodes(each)
        elif not isinstance(each, ast.Constant | ast.USub | ast.Load):
            return False
    return True

"""Finds the source of a class or a function, in a file or in a notebook's cells."""

import ast
import inspect
import linecache
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from textwrap import dedent
from types import CodeType, FunctionType
from typing import Any

from zorlek.lib.errors import InputError
from zorlek.research.bots.own_code import functions_in

Node = ast.ClassDef | ast.FunctionDef


@dataclass(frozen=True)
class Definition:
    file: str
    lines: range  # in that file, with its decorators
    text: str

    def parse(self) -> Node:
        """Positions in the result are those of `text`."""
        node = ast.parse(self.text).body[0]
        assert isinstance(node, Node)
        return node

    def contains(self, value: Any) -> bool:
        """Whether a method was written here, and not attached later."""
        places = ((f.__code__.co_filename, f.__code__.co_firstlineno) for f in functions_of(value))
        return any(file == self.file and line in self.lines for file, line in places)


def functions_of(value: Any) -> Iterator[FunctionType]:
    """A function itself, and those under any decorators."""
    for inner in functions_in(value):
        yield from functions_of(inner)
    if isinstance(value, FunctionType):
        yield value


def definition_of(value: Any) -> Definition:
    """A notebook may hold several of one name, so the code's own position decides."""
    name = value.__name__
    if isinstance(value, type):
        found = _class_definitions(value)
    else:
        code = next(functions_of(value)).__code__
        candidates = _definitions(code.co_filename, ast.FunctionDef, code.co_name)
        found = (each for each in candidates if each.lines.start == code.co_firstlineno)
    if definition := next(found, None):
        return definition
    raise InputError(f"The source of {name} is lost. Define it in a cell or a file.")


def _class_definitions(kind: type) -> Iterator[Definition]:
    codes: list[CodeType] = [
        function.__code__
        for value in vars(kind).values()
        for function in functions_of(value)
        if function.__code__.co_qualname.startswith(f"{kind.__qualname__}.")
    ]
    for code in codes:
        candidates = _definitions(code.co_filename, ast.ClassDef, kind.__name__)
        yield from (each for each in candidates if code.co_firstlineno in each.lines)
    files = list(reversed(linecache.cache))
    with suppress(OSError, TypeError):
        files = [inspect.getfile(kind)]
    for file in files:
        yield from _definitions(file, ast.ClassDef, kind.__name__)


def _definitions(file: str, kind: type[Node], name: str) -> Iterator[Definition]:
    """The last in the file comes first."""
    lines = linecache.getlines(file)
    if not any(f"class {name}" in line or f"def {name}" in line for line in lines):
        return
    with suppress(SyntaxError):
        nodes = [n for n in ast.walk(ast.parse("".join(lines))) if isinstance(n, kind)]
        for node in sorted(nodes, key=lambda node: -node.lineno):
            if node.name == name:
                first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                last = node.end_lineno or first
                text = dedent("".join(lines[first - 1 : last])).rstrip()
                yield Definition(file, range(first, last + 1), text)

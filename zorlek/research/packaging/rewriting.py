"""Edits a definition's source, so that running it gives the values that the live one has.

A notebook's class may have been changed in a later cell, and the globals that its body read may
have been reused since.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING
from enum import EnumType
from types import FunctionType
from typing import Any

from submissions.checks.sources import dotted_name
from zorlek.lib.errors import InputError
from zorlek.research.bots.definitions import Definition, functions_of
from zorlek.research.bots.own_code import data_attributes
from zorlek.research.bots.params import Params, assignments
from zorlek.sdk.harness.loader import fields_of

MAX_LITERAL_LENGTH = 2_000

# Gives source for a value. The name is for its file and for messages.
SourceOf = Callable[[Any, str], str]


class Rewriter:
    def __init__(
        self, definition: Definition, names: Mapping[str, Any], source_of: SourceOf
    ) -> None:
        self._definition, self._source_of = definition, source_of
        self._node = definition.parse()
        self._globals = dict(names)
        self._scope: dict[str, Any] = {}  # what the class's body has assigned so far
        self._edits: dict[ast.expr | ast.stmt, str] = {}
        self._added: list[str] = []

    def function_source(self, function: Any, name: str) -> str:
        assert isinstance(self._node, ast.FunctionDef)
        if not (isinstance(function, FunctionType) or self._node.decorator_list):
            raise InputError(f"{name} was wrapped after its definition. Use a decorator on it.")
        self._fix_function(self._node, next(functions_of(function)))
        return self._text(name)

    def class_source(self, kind: type, name: str, params: Params) -> str:
        assert isinstance(self._node, ast.ClassDef)
        bases = vars(kind).get("__orig_bases__", kind.__bases__)
        for node, base in zip(self._node.bases, bases, strict=False):
            if isinstance(base, type):
                self._keep_or_replace(node, base, base.__name__)
        if not (isinstance(kind, EnumType) or issubclass(kind, tuple | dict)):
            self._fix_values(self._node, kind, params)
        self._fix_methods(self._node, kind)
        return self._text(name)

    def _fix_values(self, node: ast.ClassDef, kind: type, params: Params) -> None:
        fields, written = fields_of(kind), list(assignments(node.body))
        if inherited := fields.keys() & params.keys() - {name for name, _, _ in written}:
            raise InputError(
                f"{min(inherited)} is an inherited field. Give it its value in the class."
            )
        live = {n: v for n, v in data_attributes(kind).items() if not n.startswith("model_")}
        live = {n: v for n, v in live.items() if n not in fields and not isinstance(v, type)}
        uses = Counter(value for _, value, _ in written)
        stores = Counter(_stored_names(node))
        for name, value, _ in written:
            if (
                name in fields
                and not _declares_field(value)
                and fields[name].default is not MISSING
            ):
                live[name] = fields[name].default
        live |= params
        for name, value, _ in written:
            if name in live and stores[name] == uses[value] == 1:
                self._keep_or_replace(value, live[name], name)
                self._scope[name] = live.pop(name)
            elif name not in vars(kind) and name not in fields and not name.startswith("_"):
                self._added.append(f"del {name}")
        self._added += [f"{name} = {self._source_of(value, name)}" for name, value in live.items()]

    def _fix_methods(self, node: ast.ClassDef, kind: type) -> None:
        written = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
        assigned = {name for name, _, _ in assignments(node.body)}
        for name, value in vars(kind).items():
            functions = list(functions_of(value))
            if not functions or name in data_attributes(kind):
                continue
            if self._definition.contains(value):
                if name in written and not isinstance(value, property):
                    self._fix_function(written[name], functions[0])
            elif name not in written and name.startswith("_") and _is_generated(functions[0]):
                continue
            elif name not in assigned or isinstance(value, FunctionType):
                if name in written:  # or `size = size` would read the old method
                    self._added.append(f"del {name}")
                self._added.append(f"{name} = {self._source_of(value, name)}")
        self._added += [f"del {name}" for name in written if not _has(kind, name)]

    def _fix_function(self, node: ast.FunctionDef, function: FunctionType) -> None:
        if captured := set(function.__code__.co_freevars) - {"__class__"}:
            raise InputError(
                f"{function.__qualname__} uses {min(captured)} from the function around it. Make "
                "that a class attribute or a global."
            )
        name, keywords = f"{node.name}_default", function.__kwdefaults__ or {}
        for default, value in zip(node.args.defaults, function.__defaults__ or (), strict=False):
            self._keep_or_replace(default, value, name)
        for argument, given in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
            if given and argument.arg in keywords:
                self._keep_or_replace(given, keywords[argument.arg], name)

    def _keep_or_replace(self, node: ast.expr, value: Any, name: str) -> None:
        inside = {type(each) for each in ast.walk(node)}
        if ast.Lambda in inside and not is_literal(value):
            return
        if ast.Call not in inside:  # a call could be slow, or give something else this time
            with suppress(Exception):
                code = compile(ast.Expression(node), "bot.py", "eval")
                if _same(eval(code, self._globals, self._scope), value):
                    return
        self._edits[node] = self._source_of(value, name)

    def _text(self, name: str) -> str:
        lines = self._definition.text.encode().split(b"\n")
        for node in sorted(self._edits, key=lambda n: (n.lineno, n.col_offset), reverse=True):
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            start, end = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [start + self._edits[node].encode() + end]
        indent = " " * self._node.body[0].col_offset
        added = ["", *(indent + line for line in self._added)] if self._added else []
        text = "\n".join([b"\n".join(lines).decode(), *added])
        return re.sub(
            rf"^(class|def) +{self._node.name}\b", rf"\1 {name}", text, count=1, flags=re.M
        )


def is_literal(value: object) -> bool:
    """Whether its `repr` is short, and reads back as the same thing."""
    if isinstance(value, list | tuple | set):
        parts = list(value)
    elif isinstance(value, dict):
        parts = [*value, *value.values()]
    else:
        parts = []
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        if len(parts) <= MAX_LITERAL_LENGTH and len(text := repr(value)) <= MAX_LITERAL_LENGTH:
            return type(ast.literal_eval(text)) is type(value) and all(map(is_literal, parts))
    return False


def _same(first: Any, second: Any) -> bool:
    return first is second or (is_literal(first) and repr(first) == repr(second))


def _stored_names(node: ast.ClassDef) -> list[str]:
    return [
        each.id
        for statement in node.body
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for each in ast.walk(statement)
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    ]


def _declares_field(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and dotted_name(node.func).lower().endswith("field")


def _is_generated(function: FunctionType) -> bool:
    """By `dataclass`, `NamedTuple` or the like, which will make it again."""
    file = function.__code__.co_filename
    return file == "<string>" or function.__globals__.get("__name__", "").startswith(_GENERATORS)


_GENERATORS = ("collections", "dataclasses", "enum", "functools", "pydantic", "typing")


def _has(kind: type, name: str) -> bool:
    return name in vars(kind) or f"_{kind.__name__.lstrip('_')}{name}" in vars(kind)

"""A bot's parameters: its plain class attributes, each read as the type of its default."""

import ast
import json
import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING
from difflib import get_close_matches
from enum import Enum
from typing import Any

from pydantic import TypeAdapter

from submissions.checks.entry_point import class_of
from submissions.checks.package import Package
from submissions.checks.sources import dotted_name, parse_sources
from zorlek.lib.errors import InputError
from zorlek.sdk.harness.loader import fields_of

Params = dict[str, Any]
# `object` stands for a default whose type says nothing, such as None or an imported constant.
Types = dict[str, type]

_PLAIN = (bool, int, float, str, list, dict)
_JSON = (*_PLAIN, type(None))
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list such as [1,2]",
    dict: 'a dict with text keys such as {"a":1}',
    object: "a number, text, a list or None",
}
_ADAPTERS = {kind: TypeAdapter[Any](dict[str, Any] if kind is dict else kind) for kind in _WANTED}
_CALLS: Types = {"int": int, "float": float, "str": str, "bool": bool, "len": int}


def types_in_source(package: Package) -> Types:
    """Read without running the bot."""
    trees, _ = parse_sources(package.files)
    types: Types = {"tick_interval": int}
    for ancestor in reversed(class_of(trees, package.entry).lineage()):
        scope: Types = {}
        for body in (trees[ancestor.file].body, ancestor.node.body):
            for name, value, annotation in assignments(body):
                kind = _type_of(value, scope)
                if kind and annotation and dotted_name(annotation) == "float":
                    kind = float
                if kind:
                    scope[name] = kind
                    if body is ancestor.node.body and not name.startswith("_"):
                        types[name] = kind
    return types


def types_of_class(bot_class: type) -> Types:
    defaults: Params = {"tick_interval": 1}
    annotations: Params = {}
    for ancestor in reversed(bot_class.__mro__):
        if not ancestor.__module__.startswith("pydantic"):
            defaults |= vars(ancestor)
            annotations |= vars(ancestor).get("__annotations__", {})
    fields = fields_of(bot_class)
    defaults |= {name: f.default for name, f in fields.items() if f.default is not MISSING}
    types: Types = {}
    for name, default in defaults.items():
        kind = object if isinstance(default, Enum | None) else type(_as_python(default))
        if kind in _WANTED and not name.startswith(("_", "model_config")):
            types[name] = float if annotations.get(name) in (float, "float") else kind
    return types


def read_params(types: Types, given: Mapping[str, object], bot: str) -> Params:
    """Values may be text, as typed. They come back as JSON holds them, so a bundle repeats them."""
    return {name: read_param(types, name, value, bot) for name, value in given.items()}


def object_params(given: Mapping[str, object], bot_class: type) -> Params:
    """The parameters that JSON cannot hold, such as a fitted model. A class gets them unchanged."""
    return {
        name: value
        for name, value in given.items()
        if not isinstance(_as_python(value), _JSON)
        and (hasattr(bot_class, name) or name in fields_of(bot_class))
    }


def derived_warnings(classes: Iterable[ast.ClassDef], names: Collection[str]) -> list[str]:
    """Warnings for attributes that a class's body works out from one of these parameters."""
    return [
        f"{name} is worked out from {node.id} when the class is defined, so it does not follow "
        f"that parameter. To make it follow, work it out in __init__."
        for each in classes
        for name, value, _ in assignments(each.body)
        for node in ast.walk(value)
        if isinstance(node, ast.Name) and node.id in names and name not in (*names, node.id)
    ]


def read_param(types: Types, name: str, given: object, bot: str) -> Any:
    if name not in types:
        guess = "".join(f" Is it {close}?" for close in get_close_matches(str(name), types, 1))
        raise InputError(
            f"{bot} has no parameter {name!r}.{guess} Its parameters are {', '.join(types)}: "
            "the plain attributes in the class's own body."
        )
    kind = types[name]
    try:
        return _convert(_as_python(given), kind)
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError):
        is_fraction = kind is int and "." in str(given)
        hint = " For fractions, write its default as a float." if is_fraction else ""
        raise InputError(f"{name} must be {_WANTED[kind]}, not {given!r:.80}.{hint}") from None


def format_params(params: Mapping[str, Any]) -> str:
    """As `--param` takes them."""
    return " ".join(f"{name}={format_value(value)}" for name, value in params.items())


def format_value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def as_json(params: Mapping[str, Any]) -> Params:
    """A parameter that JSON cannot hold is shown as the name of its type."""
    return {n: v if isinstance(v, _JSON) else f"<{type(v).__name__}>" for n, v in params.items()}


def _convert(value: Any, kind: type) -> Any:
    if isinstance(value, str) and kind is not str:
        value = value.strip() if kind is bool else _literal(value.strip())
    if kind in (int, float) and isinstance(value, bool):
        raise TypeError  # pydantic would read True as 1
    # Strict for a list, or a set would be taken in an order that changes from run to run.
    value = _ADAPTERS[kind].validate_python(value, strict=kind is list)
    return json.loads(json.dumps(value, allow_nan=False, default=_item))


def _literal(text: str) -> Any:
    """Text as JSON or Python reads it, or else the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for read in (int, float, json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return _as_python(read(text))
    return text


def _as_python(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, tuple):
        return list(value)
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        # Through `str`, so that a float32 0.1 does not become 0.10000000149.
        return float(str(value)) if value.dtype.kind == "f" else value.item()
    return value


def _item(value: object) -> object:
    if isinstance(value, numbers.Real):
        return _as_python(value)
    raise TypeError


def assignments(body: list[ast.stmt]) -> Iterator[tuple[str, ast.expr, ast.expr | None]]:
    for statement in body:
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                yield name, value, statement.annotation
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
                pairs = zip(names, values, strict=False)
                yield from ((n.id, v, None) for n, v in pairs if isinstance(n, ast.Name))
            case ast.Assign(targets=targets, value=value):
                yield from ((t.id, value, None) for t in targets if isinstance(t, ast.Name))


def _type_of(node: ast.expr, scope: Types, depth: int = 0) -> type | None:
    """None if it is not a plain value."""
    match node:
        case _ if depth > 50:
            return object
        case ast.Constant(value=value):
            return object if value is None else type(value) if type(value) in _PLAIN else None
        case ast.List() | ast.Tuple():
            return list
        case ast.Dict():
            return dict
        case ast.UnaryOp(operand=operand):
            return _type_of(operand, scope, depth + 1)
        case ast.BinOp(left=left, op=operator, right=right):
            sides = {_type_of(side, scope, depth + 1) for side in (left, right)}
            if not sides <= {int, float}:
                return None if None in sides else object
            if float in sides or isinstance(operator, ast.Div):
                return float
            return object if isinstance(operator, ast.Pow) else int
        case ast.Name(id=name):
            return scope.get(name, object)
        case ast.Attribute() | ast.Subscript() | ast.IfExp():
            return object
        case ast.Call(func=callee, args=args, keywords=keywords):
            name = dotted_name(callee)
            if name.rpartition(".")[2] in ("field", "Field"):
                given = [*args[:1], *(each.value for each in keywords if each.arg == "default")]
                return _type_of(given[0], scope, depth + 1) if given else None
            return object if name.startswith("math.") else _CALLS.get(name)
    return None

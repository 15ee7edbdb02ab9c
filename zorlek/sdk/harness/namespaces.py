"""Where a bot keeps things outside its own object: its modules, its classes, and libraries.

A restore keeps the modules and classes of a fresh import, and replaces what is in them.
"""

import ast
import gc
import math
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, EnumType
from functools import cache
from pathlib import Path
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

from zorlek.sdk.harness.caches import CACHE
from zorlek.sdk.harness.instances import is_own
from zorlek.sdk.harness.layout import TMP

_METHODS = (FunctionType, staticmethod, classmethod, property, CACHE)
# What a dataclass or a named tuple generates that holds its defaults.
_HOLD_DEFAULTS = ("__init__", "__new__", "__dataclass_fields__")
_VALUES = (str, bytes, int, bool, tuple, frozenset, type(None))
_NAMED = (type, ModuleType, FunctionType, BuiltinFunctionType)
_MUTABLE = (list, dict, set, deque, bytearray)


def own_modules() -> dict[str, ModuleType]:
    return {name: module for name, module in list(sys.modules.items()) if is_own_module(module)}


def is_own_module(module: object) -> bool:
    return type(module) is ModuleType and str(vars(module).get("__file__")).startswith(f"{TMP}/")


def is_own_class(kind: type) -> bool:
    return is_own_module(sys.modules.get(kind.__module__))


def holders(modules: dict[str, ModuleType]) -> Iterator[Any]:
    """The bot's modules, and the classes that they define."""
    found: list[Any] = list(modules.values())
    for holder in found:
        yield holder
        module, prefix = holder.__name__, ""
        if isinstance(holder, type):
            module, prefix = holder.__module__, f"{holder.__qualname__}."
        found += [
            value
            for name, value in vars(holder).items()
            if issubclass(type(value), type)
            and (value.__module__, value.__qualname__) == (module, prefix + name)
        ]


def data_of(holder: Any) -> dict[str, Any]:
    """What is saved of a module or a class. The rest is left as a fresh import makes it."""
    return {name: value for name, value in vars(holder).items() if _is_saved(holder, name, value)}


def _is_saved(holder: Any, name: str, value: Any) -> bool:
    kind = type(value)
    if name.startswith("__") and name.endswith("__"):
        wrapped = value.__func__ if kind in (staticmethod, classmethod) else value
        return name in _HOLD_DEFAULTS or is_own(wrapped) or kind is CACHE
    if not isinstance(holder, type):
        return True
    if name == "_abc_impl" or (isinstance(holder, EnumType) and name in holder.__members__):
        return False
    if name == "model_fields" and "__pydantic_validator__" in vars(holder):
        return False
    is_slot = hasattr(kind, "__get__") and not kind.__dictoffset__ and not is_own_class(kind)
    return kind in _METHODS or not is_slot


def replace_data(holder: Any, data: dict[str, Any]) -> None:
    for name in data_of(holder).keys() - data.keys():
        delattr(holder, name)
    for name, value in data.items():
        setattr(holder, name, value)


def assigned_in_libraries(modules: dict[str, ModuleType]) -> list[tuple[Any, str, Any]]:
    """What the bot's source assigns to a library's module or class, as in `math.calls = 0`."""
    found = []
    for module in modules.values():
        for first, *path, name in _assignments(str(module.__file__)):
            owner = vars(module).get(first, sys.modules.get(first))
            for step in path:
                owner = vars(owner).get(step) if isinstance(owner, ModuleType) else None
            is_class = isinstance(owner, type) and not is_own_class(owner)
            is_module = isinstance(owner, ModuleType) and not is_own_module(owner)
            if (is_class or is_module) and name in vars(owner):
                found.append((owner, name, vars(owner)[name]))
    return found


@cache
def _assignments(file: str) -> list[list[str]]:
    with suppress(OSError, SyntaxError, ValueError):  # the bot may have changed its own file
        nodes = ast.walk(ast.parse(Path(file).read_bytes()))
        stores = (n for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store)
        return [name.split(".") for name in sorted(set(map(ast.unparse, stores)))]
    return []


def library_constants() -> dict[int, tuple[str, str]]:
    """By id, objects such as `dataclasses.MISSING` and `math.nan`, whose identity matters."""
    found: dict[int, tuple[str, str]] = {}
    for module_name, module in list(sys.modules.items()):
        ours = module_name.partition(".")[0] in ("zorlek", "__main__")
        if ours or not issubclass(type(module), ModuleType) or is_own_module(module):
            continue
        for name, value in list(vars(module).items()):
            kind = type(value)
            if kind in _VALUES or issubclass(kind, _NAMED) or name.startswith("__"):
                continue
            if not (kind is float and math.isfinite(value)):
                found.setdefault(id(value), (module_name, name))
    return found


def model_defaults(holder: Any) -> list[Any]:
    """A pydantic model keeps its defaults in these, which only a fresh import can make."""
    return [vars(holder).get(name) for name in ("__pydantic_validator__", "__private_attributes__")]


def shared_with(roots: list[Any], saved: Mapping[int, Any]) -> Any:
    """An object that is saved, but that `roots` would still hold the fresh import's copy of."""
    seen, found = set(map(id, roots)), list(roots)
    for value in found:
        if id(value) in saved and _has_identity(value):
            return value
        inner = gc.get_referents(value)
        if type(value) is FunctionType:
            # One that has its name and no closure is restored in place.
            inner = [value.__closure__] if is_own(value) else []
        for each in inner:
            if id(each) not in seen and not issubclass(type(each), type | ModuleType | Enum):
                seen.add(id(each))
                found.append(each)
    return None


def _has_identity(value: Any) -> bool:
    kind = type(value)
    if kind is CellType:
        return not all(isinstance(content, type) for content in gc.get_referents(value))
    is_array = kind.__name__ == "ndarray"
    return kind is object or kind in _MUTABLE or is_array or is_own_class(kind)

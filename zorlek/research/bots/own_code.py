"""The builder's own code behind a class: its bases, helpers and modules, and what they hold."""

import dis
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass
from enum import EnumType
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

PLATFORM = ("arena", "ratings", "seasons", "submissions", "zorlek")


@dataclass(frozen=True)
class Variable:
    """A global, a class attribute, a function's defaults or a variable of a closure."""

    name: str
    value: Any
    assign: Callable[[Any], object]


class OwnCode:
    """Everything that a class reaches, short of installed packages."""

    def __init__(self, bot_class: type) -> None:
        self.variables: list[Variable] = []
        self.modules: dict[str, ModuleType] = {}  # those besides the class's own
        self._home = bot_class.__module__
        self._namespaces: list[tuple[Mapping[str, Any], Callable[[str], object]]] = []
        self._caches: list[Any] = []
        self._seen: set[int] = set()
        self._visit(bot_class)

    def start_fresh(self, undo: ExitStack) -> None:
        """Give the code copies of its values, so that a run leaves nothing for the next."""
        for names, remove in self._namespaces:
            undo.callback(_remove_new, names, set(names), remove)
        # A sentinel is only ever compared by identity, perhaps with a reference that we miss.
        copies = {id(v.value): v.value for v in self.variables if type(v.value) is object}
        for variable in self.variables:
            undo.callback(variable.assign, variable.value)
            # It may hold something that cannot be copied, such as a file or a C pointer.
            with suppress(TypeError, ValueError):
                variable.assign(deepcopy(variable.value, copies))
        for cache in self._caches:
            cache.cache_clear()
            undo.callback(cache.cache_clear)

    def _visit(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        self._seen.add(id(value))
        if isinstance(value, ModuleType):
            if self._owns(value.__name__):
                self._visit_namespace(vars(value), list(vars(value)))
        elif isinstance(value, type):
            for ancestor in value.__mro__[1:]:
                self._visit(ancestor)
            if self._owns(value.__module__):
                self._visit_class(value)
        elif functions := functions_in(value):
            if hasattr(value, "cache_clear") and self._owns(value.__module__):
                self._caches.append(value)
            for function in functions:
                self._visit(function)
        if isinstance(value, FunctionType):
            if self._owns(value.__globals__.get("__name__", "")):
                self._visit_function(value)
        elif not isinstance(value, type | ModuleType):
            self._visit(type(value))

    def _visit_class(self, kind: type) -> None:
        self._namespaces.append((vars(kind), partial(delattr, kind)))
        data = {} if isinstance(kind, EnumType) else data_attributes(kind)
        for name, value in vars(kind).items():
            if name in data:
                self._note(name, value, partial(setattr, kind, name))
            else:
                self._visit(value)

    def _visit_function(self, function: FunctionType) -> None:
        for name in ("__defaults__", "__kwdefaults__", "__dict__"):
            if (value := getattr(function, name)) is not None:
                label = f"a default of {function.__qualname__}"
                self._note(label, value, partial(setattr, function, name))
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with suppress(ValueError):  # the cell is empty
                self._note(name, cell.cell_contents, partial(setattr, cell, "cell_contents"))
        self._visit_namespace(function.__globals__, list(_globals_of(function.__code__)))

    def _visit_namespace(self, namespace: dict[str, Any], names: list[str]) -> None:
        self._namespaces.append((namespace, namespace.pop))
        for name in names:
            if name in namespace and not name.startswith("__"):
                self._note(name, namespace[name], partial(namespace.__setitem__, name))

    def _note(self, name: str, value: Any, assign: Callable[[Any], object]) -> None:
        # Copying `random.randint` would copy the generator that the run has seeded.
        if not (inspect.isroutine(value) or isinstance(value, type | ModuleType)):
            self.variables.append(Variable(name, value, assign))
        self._visit(value)

    def _owns(self, name: str) -> bool:
        if name == self._home:
            return True
        if (module := sys.modules.get(name)) is None or _is_installed(module):
            return False
        self.modules[name] = module
        return True


def data_attributes(kind: type) -> dict[str, Any]:
    """The values in a class's own body, as opposed to its methods and Python's bookkeeping."""
    return {
        name: value
        for name, value in vars(kind).items()
        if not (name.startswith(("__", "_abc_")) or hasattr(value, "__get__"))
    }


def functions_in(value: Any) -> list[Any]:
    """What a method's decorator wraps."""
    if isinstance(value, property):
        return [each for each in (value.fget, value.fset, value.fdel) if each]
    if isinstance(value, cached_property | partial):
        return [value.func]
    if inspect.isroutine(value) and hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    return []


def _is_installed(module: ModuleType) -> bool:
    if module.__name__ == "__main__":
        return False
    file = Path(getattr(module, "__file__", None) or sysconfig.get_path("stdlib"))
    return (
        module.__name__.partition(".")[0] in PLATFORM
        or file.is_relative_to(sysconfig.get_path("stdlib"))
        or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    )


def _globals_of(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname.endswith("_GLOBAL"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _globals_of(instruction.argval)


def _remove_new(names: Mapping[str, Any], before: set[str], remove: Callable[[str], Any]) -> None:
    for name in names.keys() - before:
        remove(name)

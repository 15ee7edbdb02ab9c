"""Writes bot.py: a class as it stands, preceded by everything that it needs."""

import ast
import builtins
import inspect
import io
import pickle
import symtable
import sys
from collections.abc import Iterator
from enum import Enum
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from submissions.checks.requirements import ALLOWED
from submissions.checks.sources import dotted_name
from zorlek.lib.errors import InputError
from zorlek.research.bots.definitions import definition_of, functions_of
from zorlek.research.bots.own_code import OwnCode
from zorlek.research.bots.params import Params
from zorlek.research.packaging.rewriting import Rewriter, is_literal

HEADER = "# Written by zorlek.research.package, which may write it again while this line is here.\n"
_LOADER = '''\
def load_saved(file):
    """A saved value refers to this module's functions and classes by name."""
    with open(file, "rb") as saved:
        unpickler = pickle.Unpickler(saved)
        unpickler.persistent_load = globals().__getitem__
        return unpickler.load()'''


class BotModule:
    def __init__(self, bot: type, params: Params) -> None:
        self._bot, self._params = bot, params
        self._globals = vars(sys.modules[bot.__module__])
        self._imports: set[str] = set()
        self._parts: list[str] = []
        self._bound: dict[str, Any] = {}  # bot.py's globals
        self._unfinished: dict[int, list[str]] = {}  # by class, the globals that must follow it
        self.files = dict(_helper_files(OwnCode(bot)))
        self._define(bot, bot.__name__)
        self.files["bot.py"] = self._source().encode()

    def _source(self) -> str:
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        # Annotations may name what is defined later, or only for a type checker.
        top = "\n".join([f"{HEADER}from __future__ import annotations\n", *imports])
        loader = [_LOADER] if any(name.endswith(".pickle") for name in self.files) else []
        return "\n\n\n".join([top.rstrip(), *loader, *self._parts]) + "\n"

    def _define(self, value: Any, name: str) -> None:
        if value.__name__ == "<lambda>":
            raise InputError("The bot uses a lambda from outside its class. Write it with def.")
        self._bound[name], self._unfinished[id(value)] = value, []
        rewriter = Rewriter(definition_of(value), self._globals, self._source_of)
        if isinstance(value, type):
            text = rewriter.class_source(value, name, self._params if value is self._bot else {})
        else:
            text = rewriter.function_source(value, name)
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Attribute):
                self._import_submodule(dotted_name(node))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._include_file(node.value)
        for used in _globals_of(text):
            self._include_global(used)
        self._parts.append(text)
        for waiting in self._unfinished.pop(id(value)):
            self._include_global(waiting)

    def _include_global(self, name: str) -> None:
        """Give bot.py a global of the notebook's."""
        if name not in self._globals or _is_builtin(name, self._globals[name]):
            return
        value = self._globals[name]
        if name in self._bound:
            if self._bound[name] is not value:
                raise InputError(f"The bot uses {name}, which is now a newer class of that name.")
        elif id(type(value)) in self._unfinished:
            self._unfinished[id(type(value))].append(name)
        else:
            self._bind(name, value)

    def _bind(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            self._import(f"import {value.__name__}", value.__name__, name, value)
        elif self._name_of(value) is None and self._is_written_here(value):
            self._define(value, name)
        elif callable(value) and not self._is_written_here(value) and (home := _module_of(value)):
            line = f"from {home.__name__} import {value.__name__}"
            self._import(line, value.__name__, name, value)
        else:
            is_shared = self._name_of(value) or isinstance(value, Enum) or is_literal(value)
            source = self._source_of(value, name) if is_shared else None
            self._bound[name] = value
            self._parts.append(f"{name} = {source or self._save(value, name)}")

    def _source_of(self, value: Any, name: str) -> str:
        """An expression for a value. What that needs goes ahead in the module."""
        if known := self._name_of(value):
            return known
        if is_literal(value):
            return repr(value)
        if isinstance(value, Enum) and value.name in type(value).__members__:
            return f"{self._source_of(type(value), name)}.{value.name}"
        if isinstance(value, staticmethod | classmethod | property):
            inner = value.fget if isinstance(value, property) else value.__func__
            return f"{type(value).__name__}({self._source_of(inner, name)})"
        is_named = isinstance(value, type | ModuleType) or inspect.isroutine(value)
        self._bind(own := self._free_name(value.__name__ if is_named else name, value), value)
        return own

    def _name_of(self, value: Any) -> str | None:
        if isinstance(value, int | float | str | bytes | tuple | None):
            return None  # nothing is lost by writing it twice
        return next((name for name, bound in self._bound.items() if bound is value), None)

    def _free_name(self, wanted: str, value: Any) -> str:
        """The notebook's own name for it, or else one that no code there can mean."""
        for name, each in self._globals.items():
            if each is value and not name.startswith("_") and name not in self._bound:
                return name
        base = "".join(letter if letter.isalnum() else "_" for letter in wanted).strip("_")
        # In a class's body, `size = size` would be read as the attribute.
        base = base if callable(value) else f"saved_{base}"
        names = (f"{base}_{number}" if number > 1 else base for number in count(1))
        return next(n for n in names if n not in self._bound and n not in self._globals)

    def _is_written_here(self, value: Any) -> bool:
        is_code = isinstance(value, type) or (inspect.isroutine(value) and any(functions_of(value)))
        return is_code and value.__module__ == self._bot.__module__

    def _import(self, line: str, own_name: str, name: str, value: Any) -> None:
        self._bound[name] = value
        self._imports.add(line if own_name == name else f"{line} as {name}")

    def _import_submodule(self, dotted: str) -> None:
        top = self._globals.get(dotted.partition(".")[0])
        if dotted in sys.modules and isinstance(top, ModuleType):
            self._imports.add(f"import {dotted}")

    def _include_file(self, text: str) -> None:
        """A file that the code names, under the working folder, as in `open("weights.json")`."""
        path = Path(text)
        is_name = len(text) < 200 and text.isprintable() and path.suffix not in ("", ".py")
        if is_name and not path.is_absolute() and ".." not in path.parts and path.is_file():
            self.files[path.as_posix()] = path.read_bytes()

    def _save(self, value: object, name: str) -> str:
        """For a fitted model or an array."""

        def reference(part: object) -> str | None:
            if part is not value and (self._is_written_here(part) or self._name_of(part)):
                return self._source_of(part, name)
            return None

        class Pickler(pickle.Pickler):
            persistent_id = staticmethod(reference)

        saved = io.BytesIO()
        try:
            Pickler(saved).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"The bot uses {name}, which cannot be saved: {error}.") from None
        self.files[f"{name}.pickle"] = saved.getvalue()
        self._imports.add("import pickle")
        if (top := type(value).__module__.partition(".")[0]) in ALLOWED.values():
            self._imports.add(f"import {top}")
        return f'load_saved("{name}.pickle")'


def _helper_files(code: OwnCode) -> Iterator[tuple[str, bytes]]:
    """The builder's own modules that the class reaches, with the packages that hold them."""
    for name in code.modules.keys() - {"__main__"}:
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            if file := getattr(sys.modules[".".join(parts[:length])], "__file__", None):
                ending = "/__init__.py" if file.endswith("__init__.py") else ".py"
                if (path := "/".join(parts[:length]) + ending) == "bot.py":
                    raise InputError("The bot uses a module called bot. Give that another name.")
                yield path, Path(file).read_bytes()


def _globals_of(text: str) -> Iterator[str]:
    """The names that the code looks up outside itself. A local of the same name does not count."""
    pending = [symtable.symtable(text, "bot.py", "exec")]
    for scope in pending:
        pending += scope.get_children()
        for symbol in scope.get_symbols():
            # In a class's body, `size = size` reads the global.
            is_open = symbol.is_global() or scope.get_type() == "class"
            if is_open and symbol.is_referenced() and not symbol.get_name().startswith("__"):
                yield symbol.get_name()


def _is_builtin(name: str, value: Any) -> bool:
    """IPython puts its own wrapper of `open` among a notebook's globals."""
    return hasattr(builtins, name) and inspect.unwrap(value) is getattr(builtins, name)


def _module_of(value: Any) -> ModuleType | None:
    """The most public module that offers it: `zorlek.sdk`, not `zorlek.sdk.orders`."""
    owner = type(getattr(value, "__self__", value)).__module__  # of a method or a numpy function
    parts = (getattr(value, "__module__", None) or owner).split(".")
    for name in (".".join(parts[:length]).lstrip("_") for length in range(1, len(parts) + 1)):
        module = sys.modules.get(name)
        if module and getattr(module, getattr(value, "__name__", ""), None) is value:
            return module
    return None

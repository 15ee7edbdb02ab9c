"""A pickler for a running bot. It also takes lambdas, closures, modules, locks and open files."""

import io
import marshal
import os
import pickle
import random
import struct
import sys
import threading
import time
from collections.abc import Iterable
from functools import reduce
from importlib import import_module
from types import CellType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, Protocol

from zorlek.sdk.harness.layout import FOLDER

_LOCKS = {type(threading.Lock()): "Lock", type(threading.RLock()): "RLock"}
_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)

# Objects that the harness lends to the bot, which a pickle names and does not copy.
lent: dict[str, Any] = {}


class Sink(Protocol):
    def write(self, data: Any, /) -> object: ...


class BotPickler(pickle.Pickler):
    """Without `hooks` it ignores the bot's own `__getstate__`, which could change the bot or hang.

    What is in `ignored` is pickled as None.
    """

    def __init__(self, sink: Sink, hooks: bool, ignored: Iterable[object] = ()) -> None:
        super().__init__(sink, protocol=5)
        self._hooks = hooks
        self._names = {id(value): name for name, value in _of_this_process().items()}
        self._ignored = set(map(id, ignored))

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self._names:
            return _named, (self._names[id(value)],)
        if id(value) in self._ignored:
            return type(None), ()
        if kind in _REDUCERS:
            return _REDUCERS[kind](value)
        if isinstance(value, ModuleType):
            return import_module, (value.__name__,)
        if is_own(getattr(kind, "__getstate__", None)) and _is_plain(kind):
            return self._instance(value)
        return NotImplemented

    def _instance(self, value: Any) -> Any:
        kind, state = type(value), object.__getstate__(value)
        if not self._hooks:
            return _blank, (kind,), state, None, None, _set_attributes
        # Many a hook deletes from `self.__dict__`, so it is given a copy of the object.
        copy = _blank(kind)
        _set_attributes(copy, state)
        return _blank, (kind,), copy.__getstate__()


def is_own(function: object) -> bool:
    return isinstance(function, FunctionType) and function.__code__.co_filename.startswith(FOLDER)


def function_state(function: FunctionType) -> tuple[Any, ...]:
    return function.__defaults__, function.__kwdefaults__, function.__dict__, function.__qualname__


def set_function_state(function: FunctionType, state: tuple[Any, ...]) -> None:
    function.__defaults__, function.__kwdefaults__, function.__dict__, function.__qualname__ = state


def cell_state(cell: CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable is not bound yet
        return []


def set_cell_state(cell: CellType, state: list[Any]) -> None:
    for cell.cell_contents in state:
        pass


def has_its_name(function: FunctionType) -> bool:
    """Whether importing its module and looking its name up gives this very function."""
    module: object = sys.modules.get(function.__module__)
    names = function.__qualname__.split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), names, module) is function


def _of_this_process() -> dict[str, Any]:
    """A copy of one would be cut off from the real one, as after `from random import gauss`."""
    found = {f"time.{name}": value for name, value in vars(time).items() if callable(value)}
    found |= {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr")}
    found |= {"environ": os.environ, "random": random._inst}
    if "numpy.random" in sys.modules:
        found["numpy.random"] = sys.modules["numpy.random"].mtrand._rand
    return found | lent


def _named(name: str) -> Any:
    if name == "numpy.random":
        import_module(name)
    return _of_this_process()[name]


def _is_plain(kind: type) -> bool:
    names = ("__new__", "__reduce__", "__reduce_ex__")
    return all(getattr(kind, name) is getattr(object, name) for name in names)


def _blank(kind: type) -> Any:
    return object.__new__(kind)


def _set_attributes(instance: Any, state: Any) -> None:
    named, slots = state if isinstance(state, tuple) else (state, {})
    if named:
        vars(instance).update(named)
    for name, value in slots.items():
        object.__setattr__(instance, name, value)


def _reduce_function(function: FunctionType) -> Any:
    module = function.__globals__.get("__name__")
    if has_its_name(function) or module not in sys.modules:
        return NotImplemented
    arguments = marshal.dumps(function.__code__), sys.modules[module], function.__closure__
    return _function, arguments, function_state(function), None, None, set_function_state


def _function(code: bytes, module: ModuleType, cells: tuple[CellType, ...] | None) -> FunctionType:
    return FunctionType(marshal.loads(code), vars(module), closure=cells)


def _reduce_method(method: MethodType) -> Any:
    # By name, `self.on_tick = self.warm_up` would come back as whatever has that name by then.
    function = method.__func__
    return (_method, (function, method.__self__)) if is_own(function) else NotImplemented


def _method(function: FunctionType, owner: object) -> MethodType:
    return MethodType(function, owner)


def _cell() -> CellType:
    return CellType()


def _lock(kind: str) -> Any:
    return getattr(threading, kind)()


def _proxy(items: dict[Any, Any]) -> Any:
    return MappingProxyType(items)


def _reduce_file(file: Any) -> Any:
    if file.closed:
        return _closed_file, ()
    if not isinstance(file.name, str):
        return NotImplemented
    file.flush()
    mode = file.mode if file.mode[0] in "ra" else "r+" + "b" * ("b" in file.mode)
    encoding = getattr(file, "encoding", None)
    return _file, (os.path.abspath(file.name), mode, encoding, file.tell())  # noqa: PTH100


def _file(path: str, mode: str, encoding: str | None, place: int) -> Any:
    file = open(path, mode, encoding=encoding)  # noqa: PTH123, SIM115
    file.seek(place)
    return file


def _closed_file() -> io.FileIO:
    with io.FileIO(os.devnull) as file:
        return file


_REDUCERS: dict[type, Any] = {
    FunctionType: _reduce_function,
    MethodType: _reduce_method,
    CellType: lambda cell: (_cell, (), cell_state(cell), None, None, set_cell_state),
    MappingProxyType: lambda proxy: (_proxy, (dict(proxy),)),
    struct.Struct: lambda layout: (struct.Struct, (layout.format,)),
    **dict.fromkeys(_LOCKS, lambda lock: (_lock, (_LOCKS[type(lock)],))),
    **dict.fromkeys(_FILES, _reduce_file),
}

"""A pickler for a running bot, which preserves object identity.

It also takes lambdas, closures, caches, modules, locks and open files. Stored checkpoints name this
module's functions, so those keep their names and arguments.
"""

import gc
import io
import marshal
import os
import pickle
import random
import struct
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from functools import partial, reduce
from importlib import import_module
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NoReturn, Protocol

from zorlek.sdk.harness import arrays, instances, namespaces
from zorlek.sdk.harness.caches import CACHE, reduce_cache
from zorlek.sdk.harness.instances import is_own

_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)
_FUNCTION_STATE = (
    *("__defaults__", "__kwdefaults__", "__dict__", "__qualname__"),
    *("__name__", "__module__", "__doc__", "__annotations__"),
)

# Objects that the harness gives the bot, which a pickle names and does not copy.
lent: dict[str, Any] = {}


class Sink(Protocol):
    def write(self, data: Any, /) -> object: ...


class Call:
    """Unpickles as the result of a call. The call is made once, however often it is referenced."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> Any:
        return self._reduced


def stand_ins(constants: Iterable[Any], assigned: Iterable[Any]) -> dict[int, Call]:
    """By id, the objects that must not come back as copies.

    `constants` are what the bot's modules and classes hold. Pickle copies a number each time that
    it meets one, which would break `best is NOTHING`. `assigned` is what it put in a library.
    """
    found = {
        id(number): Call(marshal.loads, marshal.dumps(number))
        for number in constants
        if type(number) is float or (type(number) is int and not -5 <= number <= 256)
    }
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType:
            found[id(vars(module))] = Call(_globals, name)
    bots = set(map(id, assigned))
    for key, place in namespaces.library_constants().items():
        if key not in bots:
            found[key] = Call(_constant, *place)
    return found | {id(value): Call(_named, name) for name, value in _of_this_process().items()}


class BotPickler(pickle.Pickler):
    """Without `hooks` it ignores the bot's own `__getstate__`, which could change it or hang."""

    def __init__(self, sink: Sink, hooks: bool, stand_ins: dict[int, Call]) -> None:
        super().__init__(sink, protocol=5)
        self._hooks, self._stand_ins = hooks, stand_ins
        self._reducers = dict(_REDUCERS)

    def persistent_id(self, value: Any) -> Call | None:
        return self._stand_ins.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind not in self._reducers:
            self._reducers[kind] = self._reducer_for(kind)
        reducer = self._reducers[kind]
        return reducer(value) if reducer else NotImplemented

    def _reducer_for(self, kind: type) -> Any:
        if issubclass(kind, ModuleType):
            return lambda module: (import_module, (module.__name__,))
        if reducer := arrays.reducer_for(kind):
            return reducer
        if namespaces.is_own_class(kind) and not issubclass(kind, type):
            return instances.reducer_for(kind, self._hooks)
        return None


class BotUnpickler(pickle.Unpickler):
    def persistent_load(self, stand_in: Any) -> Any:
        return stand_in


def set_function_state(function: FunctionType, state: tuple[Any, ...]) -> None:
    for name, value in zip(_FUNCTION_STATE, state, strict=False):  # format 1 has the first four
        setattr(function, name, value)


def _cell_state(cell: CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable is not bound yet
        return []


def set_cell_state(cell: CellType, state: list[Any]) -> None:
    for cell.cell_contents in state:
        pass


def _look_up(module: str, qualified_name: str) -> Any:
    owner: object = sys.modules.get(module)
    return reduce(lambda owner, name: getattr(owner, name, None), qualified_name.split("."), owner)


def _has_its_name(function: Any) -> bool:
    """Whether importing its module and looking its name up gives this very function."""
    return _look_up(function.__module__, getattr(function, "__qualname__", "")) is function


def _globals(module: str) -> dict[str, Any]:
    return vars(import_module(module))


def _constant(module: str, name: str) -> Any:
    return _globals(module)[name]


def _of_this_process() -> dict[str, Any]:
    """This process's own objects, saved by name. A copy would break `from random import gauss`."""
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


def _reduce_function(function: FunctionType) -> Any:
    """The bot's own are saved whole, since defaults, attributes and closures hold its data."""
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    named, cells = _has_its_name(function), function.__closure__
    if named and not _is_in_own_module(function):
        return NotImplemented
    code = marshal.dumps(function.__code__)
    state = tuple(getattr(function, name) for name in _FUNCTION_STATE)
    if module is None or vars(module) is not function.__globals__:  # it was made by `exec`
        made: tuple[Any, ...] = _function_in, (code, function.__globals__, cells)
    elif named and not cells:
        made, state = (_imported_function, (code, module, function.__qualname__)), state[:4]
    else:
        made = _function, (code, module, cells)
    return *made, state, None, None, set_function_state


def _is_in_own_module(function: Any) -> bool:
    """Also true of what a library made for the bot, such as a dataclass's `__init__`."""
    module = function.__module__ or ""
    return module not in sys.modules or namespaces.is_own_module(sys.modules[module])


def _function(code: bytes, module: ModuleType, cells: tuple[CellType, ...] | None) -> FunctionType:
    return _function_in(code, vars(module), cells)


def _function_in(code: bytes, names: dict[str, Any], cells: Any) -> FunctionType:
    return FunctionType(marshal.loads(code), names, closure=cells)


def _imported_function(code: bytes, module: ModuleType, name: str) -> FunctionType:
    """The fresh import's own if it is the same, since a library may hold that one."""
    found = _look_up(module.__name__, name)
    same = isinstance(found, FunctionType) and found.__code__ == marshal.loads(code)
    return found if same else _function(code, module, None)


def _reduce_cache(cache: Any) -> Any:
    in_library = _has_its_name(cache) and not _is_in_own_module(cache)
    return NotImplemented if in_library else reduce_cache(cache)


def _reduce_method(method: MethodType) -> Any:
    # By name, `self.on_tick = self.warm_up` would come back as whatever has that name by then.
    function = method.__func__
    own = is_own(function) or type(function) is CACHE
    return (_method, (function, method.__self__)) if own else NotImplemented


def _method(function: FunctionType, owner: object) -> MethodType:
    return MethodType(function, owner)


def _cell() -> CellType:
    return CellType()


def _lock(kind: str, held: bool = False) -> Any:
    lock = getattr(threading, kind)()
    if held:
        lock.acquire()
    return lock


def _reduce_reentrant_lock(lock: Any) -> Any:
    return _refuse("it is held", lock) if lock._is_owned() else (_lock, ("RLock",))


def _reduce_reference(reference: weakref.ref[Any]) -> Any:
    target = reference()
    return (
        (_dead_reference, ()) if target is None else (weakref.ref, (target, reference.__callback__))
    )


def _dead_reference() -> weakref.ref[Any]:
    return weakref.ref(set())


def _refuse(why: str, value: object) -> NoReturn:
    raise TypeError(why)


def _reduce_proxy(proxy: MappingProxyType[Any, Any]) -> Any:
    [items] = gc.get_referents(proxy)  # the mapping itself, which the proxy follows
    return _proxy, (items,)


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
    CellType: lambda cell: (_cell, (), _cell_state(cell), None, None, set_cell_state),
    CodeType: lambda code: (marshal.loads, (marshal.dumps(code),)),
    CACHE: _reduce_cache,
    staticmethod: lambda method: (staticmethod, (method.__func__,)),
    classmethod: lambda method: (classmethod, (method.__func__,)),
    property: lambda field: (property, (field.fget, field.fset, field.fdel, field.__doc__)),
    MappingProxyType: _reduce_proxy,
    struct.Struct: lambda layout: (struct.Struct, (layout.format,)),
    type(threading.Lock()): lambda lock: (_lock, ("Lock", lock.locked())),
    type(threading.RLock()): _reduce_reentrant_lock,
    weakref.ref: _reduce_reference,
    **dict.fromkeys(weakref.ProxyTypes, partial(_refuse, "it is a weak proxy")),
    **dict.fromkeys(_FILES, _reduce_file),
}

"""Saves and restores a bot inside its sandbox. The host keeps the bytes, and never opens them.

A checkpoint has the session with the bot's object, the data in the bot's modules, classes and
functions, the random generators and /tmp. It is loaded over a fresh build of the same package, so
whatever the constructor set up in a library is in place.
"""

import gc
import io
import marshal
import os
import pickle
import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumType
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from zorlek.sdk.compiled import attributes
from zorlek.sdk.harness import format_1, pickling
from zorlek.sdk.harness.layout import TMP
from zorlek.sdk.harness.pickling import BotPickler
from zorlek.sdk.session import Session

FORMAT = 2
MB = 2**20
MAX_BYTES = 32 * MB  # compressed
MAX_PICKLED_BYTES = 256 * MB
_DEEPEST_NAME = 4


class TooLarge(Exception):
    pass


class Unsaved(Exception):
    """The message names what could not be saved."""


class Checkpointer:
    def __init__(self, session: Session) -> None:
        """Make it once the package is unpacked, and before any of its code has run."""
        self._session = session
        self._package = {path: _stamp(path) for path in _walk(Path(TMP))}
        context = attributes(session)["_context"]
        pickling.lent.update(
            session=session, clock=context.clock, on_lookahead=context.on_lookahead
        )

    def save(self) -> bytes:
        modules = _own_modules()
        try:
            try:
                memory = _pickled(self._memory(modules), hooks=False)
            except Exception:
                memory = _pickled(self._memory(modules), hooks=True)
        except Exception as error:
            raise Unsaved(self._explain(modules, error)) from None
        try:
            # After the memory, whose pickling flushes the bot's open files.
            files = _pickled(self._files(), hooks=False, limit=MAX_BYTES - len(memory))
        except (TooLarge, OSError) as error:
            raise Unsaved(_sentence("With the files in /tmp, its state", error)) from None
        return marshal.dumps((FORMAT, files, list(modules), memory))

    def restore(self, saved: bytes) -> None:
        version, files, modules, memory = marshal.loads(saved)
        if version > FORMAT:
            raise ValueError("The checkpoint was written by a newer release of Zorlek.")
        self._session._on_tick = None
        gc.collect()  # the fresh bot frees its memory, and may remove its files
        folder, sys.path[:], entries = pickle.loads(zlib.decompress(files))
        _put_back(entries)
        os.chdir(folder)
        for name in modules:
            if name not in sys.modules:
                import_module(name)
        loads = format_1.loads if version == 1 else pickle.loads
        session, holders, functions, generators = loads(zlib.decompress(memory))
        for holder, values in [(self._session, session), *holders]:
            for name, value in values.items():
                setattr(holder, name, value)
        for function, state, cells in functions:
            pickling.set_function_state(function, state)
            for cell, content in zip(function.__closure__ or (), cells, strict=True):
                pickling.set_cell_state(cell, content)
        random.setstate(generators[0])
        if generators[1] is not None:
            import_module("numpy.random").set_state(generators[1])

    def _memory(self, modules: dict[str, ModuleType]) -> tuple[Any, ...]:
        holders = list(_holders(modules))
        functions = [
            (
                each,
                pickling.function_state(each),
                [*map(pickling.cell_state, each.__closure__ or ())],
            )
            for each in _functions(holders)
        ]
        numpy = sys.modules.get("numpy.random")
        generators = random.getstate(), numpy and numpy.get_state(legacy=False)
        data = [(holder, _data_of(holder)) for holder in holders]
        return attributes(self._session), data, functions, generators

    def _files(self) -> tuple[Any, ...]:
        entries = {str(path): self._entry(path) for path in _walk(Path(TMP))}
        return str(Path.cwd()), sys.path, entries

    def _entry(self, path: Path) -> tuple[str, Any]:
        if path.is_symlink():
            return "link", str(path.readlink())
        if path.is_dir():
            return "folder", None
        if self._package.get(path) == _stamp(path) or not path.is_file():
            return "unchanged", None
        return "file", (path.read_bytes(), path.stat().st_mtime_ns)

    def _explain(self, modules: dict[str, ModuleType], error: Exception) -> str:
        bot = getattr(self._session._on_tick, "__self__", None)
        places = {f"self.{name}": value for name, value in _members(bot).items()}
        for holder in _holders(modules):
            places |= {f"{holder.__name__}.{name}": v for name, v in _data_of(holder).items()}
        if pickling.is_own(getattr(type(bot), "__getstate__", None)):
            with suppress(Exception):
                _pickled(bot, hooks=True)
                places = {name: v for name, v in places.items() if not name.startswith("self.")}
        return _culprit(places, [bot]) or _sentence("Its state", error)


class _Compressor:
    def __init__(self, limit: int) -> None:
        self.output = io.BytesIO()
        self._stream = zlib.compressobj(1)
        self._limit, self._taken = limit, 0

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        self._taken += len(view)
        if self._taken > MAX_PICKLED_BYTES:
            raise TooLarge(f"is over {MAX_PICKLED_BYTES // MB} MB")
        for start in range(0, len(view), MB):
            self._keep(self._stream.compress(view[start : start + MB]))

    def finish(self) -> bytes:
        self._keep(self._stream.flush())
        return self.output.getvalue()

    def _keep(self, data: bytes) -> None:
        self.output.write(data)
        if self.output.tell() > self._limit:
            raise TooLarge(f"is over {MAX_BYTES // MB} MB when compressed")


def _pickled(value: Any, hooks: bool, limit: int = MAX_BYTES, ignored: Any = ()) -> bytes:
    compressor = _Compressor(limit)
    BotPickler(compressor, hooks, ignored).dump(value)
    return compressor.finish()


def _culprit(places: dict[str, Any], parents: list[Any]) -> str | None:
    """Names the innermost attribute that cannot be pickled, apart from the objects that hold it."""
    for name, value in places.items():
        try:
            _pickled(value, hooks=True, ignored=parents)
        except Exception as error:
            inner = {f"{name}.{key}": each for key, each in _members(value).items()}
            deeper = len(parents) < _DEEPEST_NAME and _culprit(inner, [*parents, value])
            return deeper or _sentence(name, error)
    return None


def _sentence(subject: str, error: Exception) -> str:
    if isinstance(error, TooLarge):
        return f"{subject} {error}."
    why = f"{type(error).__name__}: {error}"
    return f"{subject} cannot be saved ({why:.100}). Keep plain data there, or use __getstate__."


def _members(value: Any) -> dict[str, Any]:
    return dict(vars(value)) if type(getattr(value, "__dict__", None)) is dict else {}


def _own_modules() -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and str(vars(module).get("__file__")).startswith(f"{TMP}/")
    }


def _holders(modules: dict[str, ModuleType]) -> Iterator[Any]:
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
            and not isinstance(value, EnumType)
            and (value.__module__, value.__qualname__) == (module, prefix + name)
        ]


def _data_of(holder: Any) -> dict[str, Any]:
    """Methods and properties are left out, since a fresh import makes them."""
    return {
        name: value
        for name, value in vars(holder).items()
        if not (name.startswith("__") and name.endswith("__"))
        and name != "_abc_impl"
        and not (isinstance(holder, type) and hasattr(type(value), "__get__"))
    }


def _functions(holders: list[Any]) -> Iterator[FunctionType]:
    """Those that keep data in a default argument, an attribute or a decorator's closure."""
    for holder in holders:
        yield from (
            value
            for value in list(vars(holder).values())
            if pickling.is_own(value) and pickling.has_its_name(value)
        )


def _walk(folder: Path) -> Iterator[Path]:
    """Parents come before their children."""
    for path in sorted(folder.iterdir()):
        yield path
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.lstat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _put_back(entries: dict[str, tuple[str, Any]]) -> None:
    """Files are rewritten in place, so that those which a library holds open stay connected."""
    for path in reversed(list(_walk(Path(TMP)))):
        if path.is_symlink() or (str(path) not in entries and not path.is_dir()):
            path.unlink()
        elif str(path) not in entries:
            path.rmdir()
    for name, (kind, content) in entries.items():
        path = Path(name)
        if kind == "folder":
            path.mkdir(exist_ok=True)
        elif kind == "link":
            path.symlink_to(content)
        elif kind == "file":
            path.write_bytes(content[0])
            os.utime(path, ns=(content[1], content[1]))

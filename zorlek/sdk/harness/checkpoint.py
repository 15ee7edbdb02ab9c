"""Saves and restores a bot inside its sandbox. The host keeps the bytes, and never opens them.

A checkpoint has the session with the bot's object, the data in the bot's modules, classes and
functions, the random generators and /tmp. It is loaded over a fresh build of the same package, so
whatever the constructor set up in a library is in place. The save fails if anything could not be
restored exactly.
"""

import gc
import io
import marshal
import os
import pickle
import random
import signal
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from zorlek.sdk.compiled import attributes
from zorlek.sdk.harness import format_1, namespaces, pickling, set_order
from zorlek.sdk.harness.instances import is_own
from zorlek.sdk.harness.layout import TMP
from zorlek.sdk.harness.pickling import BotPickler, BotUnpickler, Call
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
        _refuse_background_work()
        modules = namespaces.own_modules()
        memory = _Memory(self._session, modules).pickled()
        try:
            # After the memory, whose pickling flushes the bot's open files.
            compressor = _Compressor(MAX_BYTES - len(memory))
            pickle.dump(self._files(), compressor, protocol=5)
            files = compressor.finish()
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
        load = format_1.load if version == 1 else _load
        session, generators = load(zlib.decompress(memory))
        for name, value in session.items():
            setattr(self._session, name, value)
        random.setstate(generators[0])
        if generators[1] is not None:
            import_module("numpy.random").set_state(generators[1])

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


class _Memory:
    """All that the bot holds, as two pickles: the objects, and then the layouts of their sets."""

    def __init__(self, session: Session, modules: dict[str, ModuleType]) -> None:
        self._session, self._modules = session, modules
        self._data = [(each, namespaces.data_of(each)) for each in namespaces.holders(modules)]
        self._assigned = namespaces.assigned_in_libraries(modules)
        constants = [value for _, data in self._data for value in data.values()]
        self._stand_ins = pickling.stand_ins(constants, [value for *_, value in self._assigned])

    def pickled(self) -> bytes:
        try:
            with suppress(Exception):
                return self._pickled(hooks=False)
            return self._pickled(hooks=True)
        except Unsaved:
            raise
        except Exception as error:
            raise Unsaved(self._explain(error)) from None

    def _pickled(self, hooks: bool) -> bytes:
        numpy, decimal = sys.modules.get("numpy.random"), sys.modules.get("decimal")
        generators = random.getstate(), numpy and numpy.get_state(legacy=False)
        process = dict(os.environ), decimal and decimal.getcontext()
        compressor = _Compressor(MAX_BYTES)
        pickler = BotPickler(compressor, hooks, self._stand_ins)
        pickler.dump((attributes(self._session), self._data, self._assigned, generators, process))
        saved = pickler.memo.copy()
        self._refuse_sharing(saved)
        sets = (each for _, each in saved.values() if issubclass(type(each), set | frozenset))
        pickler.dump([(each, set_order.layout_of(each)) for each in sets])
        return compressor.finish()

    def _refuse_sharing(self, saved: dict[int, Any]) -> None:
        for holder, _ in self._data:
            shared = namespaces.shared_with(namespaces.model_defaults(holder), saved)
            if shared is not None:
                names = (name for name, value in self._places().items() if value is shared)
                name = next(names, f"A {type(shared).__name__}")
                raise Unsaved(f"{name} cannot be saved, as {holder.__name__} holds it too.")

    def _places(self) -> dict[str, Any]:
        places = {f"self.{name}": value for name, value in _members(self._bot).items()}
        for holder, data in self._data:
            places |= {f"{holder.__name__}.{name}": value for name, value in data.items()}
        return places | {f"{owner.__name__}.{name}": v for owner, name, v in self._assigned}

    @property
    def _bot(self) -> Any:
        return getattr(self._session._on_tick, "__self__", None)

    def _explain(self, error: Exception) -> str:
        places = self._places()
        if is_own(getattr(type(self._bot), "__getstate__", None)):
            with suppress(Exception):
                self._try(self._bot, [])
                places = {name: v for name, v in places.items() if not name.startswith("self.")}
        return self._culprit(places, [self._bot]) or _sentence("Its state", error)

    def _culprit(self, places: dict[str, Any], parents: list[Any]) -> str | None:
        """Names the innermost attribute that cannot be pickled, apart from those that hold it."""
        for name, value in places.items():
            try:
                self._try(value, parents)
            except Exception as error:
                inner = {f"{name}.{key}": each for key, each in _members(value).items()}
                deeper = len(parents) < _DEEPEST_NAME and self._culprit(inner, [*parents, value])
                return deeper or _sentence(name, error)
        return None

    def _try(self, value: Any, ignored: list[Any]) -> None:
        stand_ins = self._stand_ins | {id(each): Call(tuple) for each in ignored}
        compressor = _Compressor(MAX_BYTES)
        BotPickler(compressor, True, stand_ins).dump(value)
        compressor.finish()


def _load(pickled: bytes) -> tuple[dict[str, Any], Any]:
    """Restores all but the session's attributes and the random generators, and returns those."""
    unpickler = BotUnpickler(io.BytesIO(pickled))
    session, data, assigned, generators, (environment, decimal_context) = unpickler.load()
    for holder, values in data:
        namespaces.replace_data(holder, values)
    for owner, name, value in assigned:
        setattr(owner, name, value)
    for members, layout in unpickler.load():
        set_order.rearrange(members, layout)
    os.environ.clear()
    os.environ.update(environment)
    if decimal_context is not None:
        import_module("decimal").setcontext(decimal_context)
    return session, generators


def _refuse_background_work() -> None:
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            raise Unsaved(f"Its thread {thread.name!r} is running, and cannot be saved.")
    if signal.getitimer(signal.ITIMER_REAL)[0]:
        raise Unsaved("It has an alarm set, which cannot be saved.")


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


def _sentence(subject: str, error: Exception) -> str:
    if isinstance(error, TooLarge):
        return f"{subject} {error}."
    why = f"{type(error).__name__}: {error}"
    return f"{subject} cannot be saved ({why:.100}). Keep plain data there, or use __getstate__."


def _members(value: Any) -> dict[str, Any]:
    return dict(vars(value)) if type(getattr(value, "__dict__", None)) is dict else {}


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

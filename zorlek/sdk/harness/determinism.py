"""The clock and the seeds that make one run like the next."""

import ctypes
import gc
import random
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, tzinfo
from importlib.machinery import ModuleSpec, PathFinder
from time import asctime, gmtime, localtime, strftime, struct_time
from types import ModuleType

from zorlek.sdk.session import Session


class TapeClock:
    """Stands in for every reading of the date and time in the standard library."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def time(self) -> float:
        return float(self._session.ts)

    def time_ns(self) -> int:
        return self._session.ts * 10**9

    def install(self, undo: ExitStack) -> None:
        """`date.today` and `logging` call `time.time`, so they need nothing more."""
        replace(undo, time, "time", self.time)
        replace(undo, time, "time_ns", self.time_ns)
        for name in ("gmtime", "localtime", "ctime", "asctime", "strftime"):
            replace(undo, time, name, getattr(self, name))
        for name in ("now", "utcnow"):
            undo.callback(_set_on_datetime, name, vars(datetime)[name])
            _set_on_datetime(name, classmethod(getattr(self, name)))

    def gmtime(self, seconds: float | None = None, /) -> struct_time:
        return gmtime(self.time() if seconds is None else seconds)

    def localtime(self, seconds: float | None = None, /) -> struct_time:
        return localtime(self.time() if seconds is None else seconds)

    def ctime(self, seconds: float | None = None, /) -> str:
        return asctime(self.localtime(seconds))

    def asctime(self, moment: struct_time | None = None, /) -> str:
        return asctime(self.localtime() if moment is None else moment)

    def strftime(self, form: str, moment: struct_time | None = None, /) -> str:
        return strftime(form, self.localtime() if moment is None else moment)

    def now(self, kind: type[datetime], tz: tzinfo | None = None) -> datetime:
        return kind.fromtimestamp(self._session.ts, tz)

    def utcnow(self, kind: type[datetime]) -> datetime:
        return kind.fromtimestamp(self._session.ts, UTC).replace(tzinfo=None)


def replace(undo: ExitStack, owner: object, name: str, value: object) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _set_on_datetime(name: str, method: object) -> None:
    """Changes the built-in class itself, since a subclass in its place would break isinstance."""
    gc.get_referents(vars(datetime))[0][name] = method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime))


def numpy_seed(seed: int) -> list[int]:
    """numpy's global generator takes 32 bits at a time."""
    return [seed & 0xFFFFFFFF, seed >> 32 & 0xFFFFFFFF]


def seed_generators(seed: int) -> None:
    random.seed(seed)
    sys.meta_path.insert(0, _NumpySeeder(seed))


class _NumpySeeder:
    """Seeds `numpy.random` as it is imported, so that a bot without it pays nothing."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(numpy_seed(self._seed))

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec

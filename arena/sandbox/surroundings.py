"""The parts of this process that an in-process bot borrows, and gives back while it rests."""

import io
import os
import random
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, TextIO

import numpy as np

from arena.sandbox.log import Log
from arena.sandbox.ownership import shadowing_names
from submissions.checks.package import Package
from zorlek.sdk.harness.loading import UNNAMED, search_paths
from zorlek.sdk.harness.repeatable import TapeClock, numpy_seed
from zorlek.sdk.session import Session


class Surroundings:
    def __init__(
        self, package: Package, folder: str, session: Session, log: Log, echo: TextIO | None
    ) -> None:
        self._folder = folder
        self._paths = search_paths(folder, package.entry.paths)
        self._names = {*shadowing_names(package), UNNAMED}
        self._clock = TapeClock(session)
        self._stream = io.TextIOWrapper(
            _Printed(log, echo), encoding="utf-8", errors="replace", write_through=True
        )
        self._undo = ExitStack()
        # These three hold the bot's while it is away, and the host's while it is here.
        self._modules: dict[str, ModuleType] = {}
        self._random = random.Random(session.seed).getstate()
        self._numpy: Any = np.random.RandomState(numpy_seed(session.seed)).get_state()

    def enter(self) -> None:
        undo = self._undo
        undo.enter_context(chdir(self._folder))
        undo.enter_context(redirect_stdout(self._stream))
        undo.enter_context(redirect_stderr(self._stream))
        self._set(sys, "path", [*self._paths, *sys.path])
        self._set(sys, "meta_path", [self, *sys.meta_path])
        self._set(time, "time", self._clock.time)
        self._set(time, "time_ns", self._clock.time_ns)
        if (home := os.environ.get("HOME")) is not None:
            undo.callback(os.environ.update, HOME=home)
            os.environ["HOME"] = self._folder
        self._swap()
        undo.callback(self._swap)

    def leave(self) -> None:
        self._undo.close()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Else a bot's folder with no __init__.py would lose to our package of the same name."""
        return PathFinder.find_spec(name, self._paths) if name in self._names else None

    def _set(self, module: ModuleType, name: str, value: object) -> None:
        self._undo.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, value)

    def _swap(self) -> None:
        names = [name for name in [*sys.modules] if name.partition(".")[0] in self._names]
        modules, self._modules = self._modules, {name: sys.modules.pop(name) for name in names}
        sys.modules.update(modules)
        state, self._random = self._random, random.getstate()
        random.setstate(state)
        numpy_state, self._numpy = self._numpy, np.random.get_state()
        np.random.set_state(numpy_state)


class _Printed(io.BytesIO):
    def __init__(self, log: Log, echo: TextIO | None) -> None:
        self._log, self._echo = log, echo

    def write(self, data: Any) -> int:
        self._log.write(data)
        if self._echo:
            print(bytes(data).decode(errors="replace"), end="", file=self._echo, flush=True)
        return len(data)

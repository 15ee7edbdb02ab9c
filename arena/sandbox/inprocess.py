"""Runs a builder's own bot in this process, for debuggers and systems without the sandbox.

Nothing is contained and nothing is capped, so the server never uses it.
"""

import io
import os
import random
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NoReturn, Self, TextIO

import numpy as np

from arena.engine.calls.player import Killed, Violation
from arena.engine.calls.plots import Plots
from arena.sandbox.endings import ending
from arena.sandbox.log import Log
from arena.sandbox.ownership import entry_point, shadowing_names
from submissions.checks.package import Package
from zorlek.sdk.harness.determinism import TapeClock, numpy_seed, replace
from zorlek.sdk.harness.loader import UNNAMED, alias_classes_in_main, build_bot, search_paths
from zorlek.sdk.harness.log_times import Stamper
from zorlek.sdk.harness.notices import place_in_stack, place_of_error
from zorlek.sdk.harness.sleep import SleepSkipper
from zorlek.sdk.session import Session
from zorlek.sdk.wire import News, Opening


class BotEnvironment:
    """Swaps the process's folder, modules, clock, generators and streams for the bot's."""

    def __init__(self, package: Package, folder: str, session: Session, out: "_Printed") -> None:
        self._folder = folder
        self._paths = search_paths(folder, package.entry.paths)
        self._names = {*shadowing_names(package), UNNAMED}
        self._clock = TapeClock(session)
        self._stream = io.TextIOWrapper(out, encoding="utf-8", errors="replace", write_through=True)
        self._undo = ExitStack()
        # These hold the bot's state while it is paused, and the host's while the bot runs.
        self._modules: dict[str, ModuleType] = {}
        self._random = random.Random(session.seed).getstate()
        self._numpy: Any = np.random.RandomState(numpy_seed(session.seed)).get_state()

    def enter(self) -> None:
        undo = self._undo
        undo.enter_context(chdir(self._folder))
        undo.enter_context(redirect_stdout(self._stream))
        undo.enter_context(redirect_stderr(self._stream))
        replace(undo, sys, "path", [*self._paths, *sys.path])
        replace(undo, sys, "meta_path", [self, *sys.meta_path])
        self._clock.install(undo)
        SleepSkipper().install(undo)
        alias_classes_in_main(undo, self._folder)
        if os.name == "posix":  # local time is UTC, as in the sandbox
            undo.callback(_set_zone, os.environ.get("TZ"))
            _set_zone("UTC")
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
        """Prefer the bot's folder to our package of that name, even with no __init__.py."""
        return PathFinder.find_spec(name, self._paths) if name in self._names else None

    def _swap(self) -> None:
        names = [name for name in [*sys.modules] if name.partition(".")[0] in self._names]
        modules, self._modules = self._modules, {name: sys.modules.pop(name) for name in names}
        sys.modules.update(modules)
        state, self._random = self._random, random.getstate()
        random.setstate(state)
        numpy_state, self._numpy = self._numpy, np.random.get_state()
        np.random.set_state(numpy_state)


def _set_zone(zone: str | None) -> None:
    os.environ.pop("TZ", None)
    os.environ.update({} if zone is None else {"TZ": zone})
    time.tzset()


class _Printed(io.BytesIO):
    def __init__(self, log: Log, echo: TextIO | None, times: Stamper) -> None:
        self._log, self._echo, self._times = log, echo, times

    def write(self, data: Any) -> int:
        self._log.write(self._times.stamp(bytes(data)))
        if self._echo:
            print(bytes(data).decode(errors="replace"), end="", file=self._echo, flush=True)
        return len(data)


class InProcessBot:
    """From a call until `rest`, the process has the bot's folder, clock, seeds and streams.

    What the bot prints goes to its log, and to `echo` too, where a debugger's prompt can show.
    """

    _active: ClassVar["InProcessBot | None"] = None
    _session: Session
    _environment: BotEnvironment

    def __init__(self, package: Package, echo: TextIO | None = None) -> None:
        self.plots = Plots()
        self._package = package
        self._echo = echo
        self._log = Log()
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        self._folder = ""
        self._paused = True
        self._violation: Killed | Violation | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def log(self) -> str:
        return self._log.text()

    @property
    def log_size(self) -> int:
        return self._log.size

    def build(self, ts: int, opening: Opening) -> bytes:
        self.close()
        self._folder, self._violation = str(self._working_folder()), None
        self._session = Session(opening, self._folder, self._on_lookahead)
        out = _Printed(self._log, self._echo, Stamper(self._session))
        self._environment = BotEnvironment(self._package, self._folder, self._session, out)
        self._activate()
        try:
            reply = self._session.start(self._new_bot)
        except (MemoryError, SystemExit) as error:
            self._end(error)
        if self._violation:
            self._end(self._violation)
        self.rest()
        return reply

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        if self._paused:
            self._activate()
        try:
            reply = self._session.call(ts, rows, news)
        except (MemoryError, SystemExit) as error:
            self._end(error)
        if self._violation:
            self._end(self._violation)
        return self.plots.take(ts, reply) if reply else reply

    def rest(self) -> None:
        if not self._paused:
            self._paused, InProcessBot._active = True, None
            self._environment.leave()

    def close(self) -> None:
        self.rest()
        if self._temporary:
            self._temporary.cleanup()
            self._temporary = None

    def _working_folder(self) -> Path:
        self._temporary = tempfile.TemporaryDirectory(prefix="zorlek-", ignore_cleanup_errors=True)
        folder = Path(self._temporary.name).resolve()
        self._package.write_to(folder)
        return folder

    def _new_bot(self) -> Any:
        return build_bot(self._folder, *entry_point(self._package))

    def _activate(self) -> None:
        if InProcessBot._active:
            InProcessBot._active.rest()
        self._environment.enter()
        self._paused, InProcessBot._active = False, self

    def _on_lookahead(self, detail: str) -> None:
        if not self._violation:
            self._violation = ending("lookahead", place_in_stack(sys._getframe(), self._folder))
            self._log.write(f"{detail}\n".encode())

    def _end(self, error: BaseException) -> NoReturn:
        kind = "memory" if isinstance(error, MemoryError) else "exit"
        end = self._violation or ending(kind, place_of_error(error, self._folder))
        self.close()
        self._log.say(self._session.ts, end.sentence)
        raise end from None

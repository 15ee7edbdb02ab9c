"""Tells the bot's own subprocess from a helper that a library tries to start."""

import _posixsubprocess
import errno
import os
import signal
import sys
from functools import partial
from types import FrameType
from typing import Any

from zorlek.sdk.harness.blame import callers
from zorlek.sdk.harness.layout import PLATFORM, is_library
from zorlek.sdk.harness.notices import Notifier

_STARTS = ("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen")
_FORK_EXEC = "zorlek.fork_exec"
# Modules that start a process only when asked to. Whoever asked is the one who wanted it.
_GO_BETWEENS = {
    *("asyncio", "concurrent", "contextlib", "functools", "multiprocessing"),
    *("os", "pty", "subprocess", "runpy", "threading"),
}
_FATAL = {signal.SIGABRT, signal.SIGKILL, signal.SIGSEGV, signal.SIGTERM}


class ProcessGuard:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.checks = dict.fromkeys((*_STARTS, _FORK_EXEC), self._start) | {"os.kill": self._kill}
        # multiprocessing calls this directly, and it raises no audit event of its own.
        _posixsubprocess.fork_exec = partial(sys.audit, _FORK_EXEC)  # type: ignore[assignment]

    def _start(self, *arguments: Any) -> None:
        asker = next((f for f in callers(sys._getframe()) if not _goes_between(f)), None)
        if asker is not None and is_library(asker.f_code.co_filename):
            raise FileNotFoundError(errno.ENOENT, "The sandbox has no programs")
        self._notifier.stop("subprocess", "Stopped for starting a process.")

    def _kill(self, *arguments: Any) -> None:
        """The bot is process 1 of its namespace, which the kernel shields from its own signals."""
        pid, number = arguments
        ends_it = number in _FATAL and signal.getsignal(number) in (None, signal.SIG_DFL)
        if ends_it and pid in (0, os.getpid()):
            self._notifier.stop("exit", f"The bot sent itself signal {number}.")


def _goes_between(frame: FrameType) -> bool:
    file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
    if module == "multiprocessing.shared_memory":  # it starts a tracker of its own accord
        return False
    ours = file.startswith(f"{PLATFORM}/") or file == "<string>"
    return ours or (is_library(file) and module.partition(".")[0] in _GO_BETWEENS)

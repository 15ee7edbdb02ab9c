"""Notices a write outside /tmp."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zorlek.sdk.harness.layout import TMP, is_library
from zorlek.sdk.harness.notices import Notifier

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Other names for the bot's own output. Those that the sandbox lacks just fail.
_OUTPUTS = ("/dev/null", "/dev/tty", "/dev/fd", "/proc/self/fd")
# importlib's caching, and tempfile's search for a folder with room, are not the bot's doing.
_HOUSEKEEPING = {"_write_atomic", "set_data", "_get_default_tempdir"}


class WriteGuard:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._tmp_device = Path(TMP).stat().st_dev
        write = self._write
        # Each takes the arguments of its audit event.
        self.checks: dict[str, Callable[..., object]] = {
            "open": lambda path, mode, flags: flags & _WRITING and write(path),
            "os.chmod": lambda path, mode, at: write(path, at),
            "os.chown": lambda path, user, group, at: write(path, at),
            "os.link": lambda source, path, source_at, at: write(path, at),
            "os.mkdir": lambda path, mode, at: os.access(path, os.F_OK) or write(path, at),
            "os.remove": lambda path, at: write(path, at, follow=False),
            "os.rename": self._rename,
            "os.rmdir": lambda path, at: write(path, at, follow=False),
            "os.symlink": lambda source, path, at: write(path, at),
            "os.truncate": lambda path, length: write(path),
            "os.utime": lambda path, times, ns, at: write(path, at),
            "sqlite3.connect": lambda path: path == ":memory:" or write(path),
        }

    def _rename(self, source: Any, path: Any, source_at: int, at: int) -> None:
        self._write(source, source_at, follow=False)
        self._write(path, at, follow=False)

    def _write(self, path: Any, at: int = -1, *, follow: bool = True) -> None:
        if isinstance(path, int) or self._is_allowed(Path(os.fsdecode(path)), at, follow):
            return
        code = sys._getframe(3).f_code  # above the check and the audit hook
        if not (code.co_name in _HOUSEKEEPING and is_library(code.co_filename)):
            self._notifier.stop("write", f"Stopped for writing to {path!r}.")

    def _is_allowed(self, path: Path, at: int, follow: bool) -> bool:
        if at >= 0 and not path.is_absolute():
            return os.fstat(at).st_dev == self._tmp_device
        if path.is_relative_to("/dev/shm"):  # it leads to /tmp only for the C library's semaphores
            return False
        real = os.path.realpath(path) if follow else Path(os.path.realpath(path.parent), path.name)
        return any(map(Path(real).is_relative_to, (TMP, *_OUTPUTS)))

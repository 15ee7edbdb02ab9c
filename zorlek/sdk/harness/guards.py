"""Audit hooks that report a breakout attempt, with the bot's line that made it.

They cover imports, the network, subprocesses and writes outside /tmp. The kernel does the blocking.
"""

import _posixsubprocess
import _socket
import builtins
import errno
import os
import signal
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from opcode import opmap
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from zorlek.sdk.harness.layout import HOSTNAME, PLATFORM, TMP, is_library
from zorlek.sdk.harness.notices import Notifier, callers

_MACHINERY = ("importlib", "_frozen_importlib", "runpy", "pkgutil")

_OWN_NAMES = {None, "", "localhost", HOSTNAME, "127.0.0.1", "::1", "0.0.0.0", "::"}
_C_FUNCTIONS = {"connect", "sendto", "getaddrinfo", "gethostbyname"}

_STARTS = ("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen")
_FORK_EXEC = "zorlek.fork_exec"
# Modules that start a process only when asked to. Their caller is held responsible.
_GO_BETWEENS = {
    *("asyncio", "concurrent", "contextlib", "functools", "multiprocessing"),
    *("os", "pty", "subprocess", "runpy", "threading"),
}
_FATAL = {signal.SIGABRT, signal.SIGKILL, signal.SIGSEGV, signal.SIGTERM}

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Other names for the bot's own output. Those that the sandbox lacks just fail.
_OUTPUTS = ("/dev/null", "/dev/tty", "/dev/fd", "/proc/self/fd")
# importlib's caching, and tempfile's search for a folder with room, are not the bot's doing.
_HOUSEKEEPING = {"_write_atomic", "set_data", "_get_default_tempdir"}


def install_guard(notifier: Notifier, importable: Iterable[str]) -> None:
    checks: dict[str, Callable[..., object]] = {
        **NetworkGuard(notifier).checks,
        **ProcessGuard(notifier).checks,
        **WriteGuard(notifier).checks,
    }

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](*arguments)

    sys.meta_path.append(ImportGuard(notifier, importable))
    sys.addaudithook(hook)


class ImportGuard:
    """The last finder on `sys.meta_path`, so it is asked only for modules that do not exist."""

    def __init__(self, notifier: Notifier, allowed: Iterable[str]) -> None:
        self._notifier = notifier
        self._allowed = {*allowed, *sys.stdlib_module_names}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        ours = name.rpartition(".")[0] == "zorlek"  # of which only the SDK is here
        off_list = ours or (path is None and name not in self._allowed)
        if off_list and _bot_is_importing(sys._getframe(1)):
            self._notifier.stop("import", f"Stopped for importing {name}.", name)


def _bot_is_importing(start: FrameType) -> bool:
    """False for a library's optional import, and for a call of `find_spec` alone."""
    through: set[str] = set()
    for frame in callers(start):
        code = frame.f_code
        if frame.f_globals.get("__name__", "").startswith(_MACHINERY):
            through.add(code.co_name)
        elif (
            is_library(code.co_filename)
            or "_find_and_load" not in through
            or through & {"create_module", "exec_module"}  # a compiled module, starting up
        ):
            return False
        else:
            # Compiled library code has no frame, so what it imports seems to come from its caller.
            statement = code.co_code[frame.f_lasti] == opmap["IMPORT_NAME"]
            return statement or bool(through & {"import_module", "__import__"}) or _calls_it(frame)
    return False


def _calls_it(frame: FrameType) -> bool:
    in_reach = [*frame.f_locals.values(), *frame.f_globals.values()]
    named = "__import__" in frame.f_code.co_names + frame.f_code.co_consts
    return named or any(value is builtins.__import__ for value in in_reach)


class _Socket(_socket.socket):
    """Python looks a host's name up before it raises the audit event, and here look-ups fail."""

    __slots__ = ()

    def connect(self, address: Any) -> None:
        sys.audit("socket.connect", self, address)
        super().connect(address)

    def connect_ex(self, address: Any) -> int:
        sys.audit("socket.connect", self, address)
        return super().connect_ex(address)

    def sendto(self, *arguments: Any) -> int:
        sys.audit("socket.sendto", self, arguments[-1])
        return super().sendto(*arguments)


class NetworkGuard:
    """Reports network connections, and allows local or unconnected sockets."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._bound: weakref.WeakSet[_socket.socket] = weakref.WeakSet()
        self.checks: dict[str, Callable[..., object]] = {
            "socket.bind": self._bind,
            "socket.connect": self._reach,
            "socket.sendmsg": self._reach,
            "socket.sendto": self._reach,
            "socket.getaddrinfo": self._look_up,
            "socket.gethostbyaddr": self._look_up,
            "socket.gethostbyname": self._look_up,
            "ctypes.dlsym": self._find_function,
        }
        _socket.socket = _Socket  # type: ignore[misc]

    def _bind(self, socket: _socket.socket, address: Any) -> None:
        if socket.family != _socket.AF_UNIX:
            with suppress(TypeError):  # the C-level class takes no weak reference
                self._bound.add(socket)

    def _reach(self, socket: _socket.socket, address: Any) -> None:
        if not isinstance(address, tuple) or socket.family == _socket.AF_UNIX:
            return
        own_ports = {each.getsockname()[1] for each in self._bound if each.fileno() >= 0}
        if _text(address[0]) not in _OWN_NAMES or address[1] not in own_ports:
            self._notifier.stop("network", f"Stopped for connecting to {address!r}.")

    def _look_up(self, host: Any, *_: Any) -> None:
        if _text(host) not in _OWN_NAMES:
            self._notifier.stop("network", f"Stopped for looking up {host!r}.")

    def _find_function(self, library: Any, name: Any) -> None:
        if name in _C_FUNCTIONS:
            self._notifier.stop("network", f"Stopped for reaching for the C function {name}.")


def _text(host: Any) -> Any:
    return host.decode(errors="replace") if isinstance(host, bytes | bytearray) else host


class ProcessGuard:
    """Reports the bot's own subprocesses, but not helpers that a library tries to start."""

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

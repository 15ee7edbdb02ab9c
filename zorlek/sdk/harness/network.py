"""Tells a network connection from a local or unconnected socket."""

import _socket
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from zorlek.sdk.harness.layout import HOSTNAME
from zorlek.sdk.harness.notices import Notifier

_OWN_NAMES = {None, "", "localhost", HOSTNAME, "127.0.0.1", "::1", "0.0.0.0", "::"}
_C_FUNCTIONS = {"connect", "sendto", "getaddrinfo", "gethostbyname"}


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

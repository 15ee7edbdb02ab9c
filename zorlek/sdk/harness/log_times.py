"""Starts each line that a bot prints with the tape's time."""

import io
import sys
from collections.abc import Callable
from functools import partial
from time import gmtime, strftime
from typing import Any

from zorlek.sdk.harness.pipes import write_all
from zorlek.sdk.session import Session


class Stamper:
    """Shared by stdout and stderr, since they go to one log."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._mid_line = False

    def stamp(self, data: bytes) -> bytes:
        if not data:
            return data
        time = strftime("[%Y-%m-%d %H:%M:%S] ", gmtime(self._session.ts)).encode()
        start, self._mid_line = b"" if self._mid_line else time, not data.endswith(b"\n")
        return start + data[:-1].replace(b"\n", b"\n" + time) + data[-1:]


class _StampedFile(io.FileIO):
    def __init__(self, descriptor: int, stamp: Callable[[bytes], bytes]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._stamp, self._send = stamp, partial(write_all, descriptor)

    def write(self, data: Any) -> int:
        self._send(self._stamp(bytes(data)))
        return len(data)


def stamp_streams(session: Session) -> None:
    """For the sandbox. What a bot writes straight to a descriptor gets no time."""
    stamp = Stamper(session).stamp
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_StampedFile(stream.fileno(), stamp)),
            encoding="utf-8",
            errors="replace",
            line_buffering=True,
        )
        for stream in (sys.stdout, sys.stderr)
    )

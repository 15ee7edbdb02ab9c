"""Tells the host why the bot is ending and at which line, then exits so no `except` can run."""

import os
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import NoReturn

from zorlek.sdk.harness.layout import FOLDER, PLATFORM
from zorlek.sdk.harness.pipes import NOTICE
from zorlek.sdk.wire import encode

Place = tuple[str, int]  # a file of the package, and a line in it


class Notifier:
    """`kind` and the place become a public sentence. `detail` goes only to the builder's log."""

    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self._main_thread = threading.get_ident()

    def stop(self, kind: str, detail: str, module: str | None = None) -> NoReturn:
        here = sys._getframe()
        # asyncio looks names up in a thread of its own, while the main one runs the bot's line.
        main = sys._current_frames().get(self._main_thread)
        place = place_in_stack(here, FOLDER) or place_in_stack(main, FOLDER)
        stack = [
            (frame, frame.f_lineno)
            for frame in callers(here)
            if not frame.f_code.co_filename.startswith((PLATFORM, "<frozen "))
        ]
        lines = traceback.StackSummary.extract(reversed(stack)).format()
        self._end(kind, place, module, "".join([f"{detail}\n", *lines]))

    def ended(self, error: BaseException) -> NoReturn:
        kind = "memory" if isinstance(error, MemoryError) else "exit"
        self._end(kind, place_of_error(error, FOLDER), None, f"{type(error).__name__}: {error}\n")

    def _end(self, kind: str, place: Place | None, module: str | None, text: str) -> NoReturn:
        try:
            with suppress(Exception):  # the bot may have closed or replaced its streams
                sys.stdout.flush()
                os.write(2, text.encode(errors="replace"))
            os.write(self._pipe, NOTICE + encode([kind, place, module]).encode() + b"\n")
        finally:
            os._exit(1)


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    """`frame` and all that called it, innermost first."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def place_in_stack(frame: FrameType | None, folder: str) -> Place | None:
    return _first_own(((each, each.f_lineno) for each in callers(frame)), folder)


def place_of_error(error: BaseException, folder: str) -> Place | None:
    return _first_own(reversed([*traceback.walk_tb(error.__traceback__)]), folder)


def _first_own(lines: Iterable[tuple[FrameType, int]], folder: str) -> Place | None:
    for frame, line in lines:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder):
            return file.relative_to(folder).as_posix(), line
    return None

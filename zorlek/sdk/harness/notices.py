"""Tells the host why the bot is ending, and ends it where no `except` can interfere."""

import os
import sys
import threading
import traceback
from contextlib import suppress
from typing import NoReturn

from zorlek.sdk.harness.blame import Place, callers, place_in_stack, place_of_error
from zorlek.sdk.harness.frames import NOTICE
from zorlek.sdk.harness.layout import FOLDER, PLATFORM
from zorlek.sdk.wire import encode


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

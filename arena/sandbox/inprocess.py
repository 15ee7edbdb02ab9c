"""A builder's own bot in this process: for debuggers, and for systems without the sandbox.

Nothing is contained and nothing is capped, so the server never uses it.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import ClassVar, NoReturn, Self, TextIO

from arena.engine.player import Killed, Violation
from arena.sandbox.endings import ending
from arena.sandbox.log import Log
from arena.sandbox.ownership import entry_point
from arena.sandbox.surroundings import Surroundings
from submissions.checks.package import Package
from zorlek.sdk.harness.blame import place_in_stack, place_of_error
from zorlek.sdk.harness.loading import build_bot
from zorlek.sdk.session import Session
from zorlek.sdk.wire import News, Opening


class InProcessBot:
    """From a call until `rest`, the process has the bot's folder, clock, seeds and streams.

    What the bot prints goes to its log, and to `echo` too, where a debugger's prompt can show.
    """

    _present: ClassVar["InProcessBot | None"] = None
    _session: Session
    _surroundings: Surroundings

    def __init__(self, package: Package, echo: TextIO | None = None) -> None:
        self._package = package
        self._echo = echo
        self._log = Log()
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        self._folder = ""
        self._away = True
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
        self._temporary = tempfile.TemporaryDirectory(prefix="zorlek-", ignore_cleanup_errors=True)
        folder = Path(self._temporary.name).resolve()
        self._package.write_to(folder)
        self._folder, self._violation = str(folder), None
        self._session = Session(opening, self._folder, self._on_lookahead)
        self._surroundings = Surroundings(
            self._package, self._folder, self._session, self._log, self._echo
        )
        self._arrive()
        try:
            reply = self._session.start(
                partial(build_bot, self._folder, *entry_point(self._package))
            )
        except (MemoryError, SystemExit) as error:
            self._end(error)
        if self._violation:
            self._end(self._violation)
        self.rest()
        return reply

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        if self._away:
            self._arrive()
        try:
            reply = self._session.call(ts, rows, news)
        except (MemoryError, SystemExit) as error:
            self._end(error)
        if self._violation:
            self._end(self._violation)
        return reply

    def rest(self) -> None:
        if not self._away:
            self._away, InProcessBot._present = True, None
            self._surroundings.leave()

    def close(self) -> None:
        self.rest()
        if self._temporary:
            self._temporary.cleanup()
            self._temporary = None

    def _arrive(self) -> None:
        if InProcessBot._present:
            InProcessBot._present.rest()
        self._surroundings.enter()
        self._away, InProcessBot._present = False, self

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

"""Notices the bot's own import of a package that is off the allow-list."""

import builtins
import sys
from collections.abc import Iterable, Sequence
from opcode import opmap
from types import FrameType, ModuleType

from zorlek.sdk.harness.blame import callers
from zorlek.sdk.harness.layout import is_library
from zorlek.sdk.harness.notices import Notifier

_MACHINERY = ("importlib", "_frozen_importlib", "runpy", "pkgutil")


class ImportGuard:
    """The last of the finders, so it hears only of modules that are not there."""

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
    """False for a library's optional import, and for a mere look with `find_spec`."""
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

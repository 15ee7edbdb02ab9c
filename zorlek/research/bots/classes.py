"""Runs a class from a notebook or a script as it stands, in this process."""

from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.sandbox.inprocess import InProcessBot
from submissions.checks.entry_point import EntryPoint
from submissions.checks.package import Package
from zorlek.lib.errors import InputError
from zorlek.research.bots.own_code import OwnCode
from zorlek.sdk.harness.loader import instance_of


def empty_package(bot_class: object) -> Package:
    if not (isinstance(bot_class, type) and hasattr(bot_class, "on_tick")):
        raise InputError(
            "A bot is a path, or a class with an on_tick method (the class itself, not an "
            f"instance), not {bot_class!r:.80}."
        )
    return Package("", {}, EntryPoint("", 0, bot_class.__name__, None, ()), {})


class ClassBot(InProcessBot):
    """Each build starts from copies of the values that the class reaches, and puts them back."""

    def __init__(self, bot_class: type, params: dict[str, Any]) -> None:
        super().__init__(replace(empty_package(bot_class), params=params))
        self._class = bot_class
        self._restore = ExitStack()

    def close(self) -> None:
        super().close()
        self._restore.close()

    def _working_folder(self) -> Path:
        return Path.cwd()

    def _new_bot(self) -> Any:
        OwnCode(self._class).start_fresh(self._restore)
        return instance_of(self._class, deepcopy(self._package.params))

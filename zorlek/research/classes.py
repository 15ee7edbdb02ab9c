"""Runs a class from a notebook or a script as it stands, in this process."""

from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.sandbox.inprocess import InProcessBot
from submissions.checks.entry_point import EntryPoint
from submissions.checks.package import Package
from zorlek.lib.errors import InputError
from zorlek.sdk.harness.loader import instance_of


def empty_package(bot_class: object) -> Package:
    if not (isinstance(bot_class, type) and hasattr(bot_class, "on_tick")):
        raise InputError(
            "A bot is a path, or a class with an on_tick method (the class itself, not an "
            f"instance), not {bot_class!r:.80}."
        )
    return Package("", {}, EntryPoint("", 0, bot_class.__name__, None, ()), {})


class ClassBot(InProcessBot):
    """Each build starts from the class's own attributes, and they are put back afterwards."""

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
        for ancestor in self._class.__mro__:
            if ancestor is self._class or ancestor.__module__ == self._class.__module__:
                self._restore.callback(_reset, ancestor, _attributes(ancestor))
                for name, value in _attributes(ancestor).items():
                    with suppress(TypeError):  # it holds something that cannot be copied
                        setattr(ancestor, name, deepcopy(value))
        return instance_of(self._class, deepcopy(self._package.params))


def _attributes(bot_class: type) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(bot_class).items()
        if not (name.startswith(("__", "_abc_")) or hasattr(value, "__get__"))
    }


def _reset(bot_class: type, attributes: dict[str, Any]) -> None:
    for name in _attributes(bot_class).keys() - attributes.keys():
        delattr(bot_class, name)
    for name, value in attributes.items():
        setattr(bot_class, name, value)

"""Imports a package's entry point, the same way in the sandbox and in-process."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from enum import Enum
from functools import partial
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

UNNAMED = "__bot__"
_PLAIN = (int, float, str, list, tuple, dict, Enum, type(None))


class ParameterError(Exception):
    """A backtest's parameter cannot take effect."""


def search_paths(folder: str, paths: Iterable[str]) -> list[str]:
    return [str(Path(folder, path)) for path in paths]


def build_bot(
    folder: str, file: str, module: str | None, name: str, params: Mapping[str, Any] | None = None
) -> Any:
    """`module` is None for a file that cannot be imported by name, such as bot.v2.py."""
    return instance_of(getattr(_imported(folder, file, module), name), params or {})


def instance_of(bot_class: type, params: Mapping[str, Any]) -> Any:
    """Sets class attributes. A dataclass or a pydantic model takes its fields as arguments."""
    if not params:
        return bot_class()
    defaults = {name: default_of(bot_class, name) for name in params}
    values = {name: like_default(name, params[name], defaults[name]) for name in params}
    bot = _built(bot_class, values)
    for name, value in values.items():
        kept = getattr(bot, name, value)
        is_plain = all(isinstance(each, _PLAIN) for each in (kept, value, defaults[name]))
        if is_plain and kept != value != defaults[name]:
            # `__init__` may have worked it out from the parameter, or may have ignored that.
            if kept == getattr(_built(bot_class, values | {name: defaults[name]}), name):
                raise ParameterError(
                    f"{name} would have no effect, because building the bot sets self.{name} to "
                    f"{kept!r:.40}. Leave it to the class attribute."
                )
            bot = _built(bot_class, values)
    return bot


def fields_of(bot_class: type) -> Mapping[str, Any]:
    return getattr(bot_class, "__dataclass_fields__", getattr(bot_class, "model_fields", {}))


def default_of(bot_class: type, name: str) -> Any:
    argument = _arguments(bot_class).get(name)
    return argument.default if argument else getattr(bot_class, name, None)


def like_default(name: str, value: Any, default: Any) -> Any:
    """Parameters travel as JSON, which has no tuples and no enums."""
    if isinstance(default, Enum):
        members = type(default).__members__
        by_name = {key.lower(): member for key, member in members.items()}
        by_value = {str(member.value).lower(): member for member in members.values()}
        if (member := (by_value | by_name).get(str(value).lower())) is None:
            raise ParameterError(f"{name} must be {' or '.join(members)}, not {value!r:.40}.")
        return member
    if isinstance(default, tuple) and isinstance(value, list):
        return tuple(value)
    if isinstance(value, str) and not isinstance(default, str | None):
        raise ParameterError(f"{name} is of type {type(default).__name__}, so it cannot be text.")
    return value


def _arguments(bot_class: type) -> dict[str, inspect.Parameter]:
    fields = fields_of(bot_class)
    accepted = inspect.signature(bot_class).parameters if fields else {}
    return {name: accepted[name] for name in fields if name in accepted}


def _built(bot_class: type, values: Mapping[str, Any]) -> Any:
    arguments = _arguments(bot_class)
    for name in values.keys() - arguments.keys():
        setattr(bot_class, name, values[name])
    return bot_class(**{name: values[name] for name in values if name in arguments})


def alias_classes_in_main(undo: ExitStack, folder: str) -> None:
    """Let a pickle that a script saved find its classes in the bot's own modules."""
    main = vars(sys.modules["__main__"])
    main["__getattr__"] = partial(_own_definition, folder)
    undo.callback(main.pop, "__getattr__", None)


def _own_definition(folder: str, name: str) -> Any:
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        if callable(names.get(name)) and Path(names.get("__file__") or "").is_relative_to(folder):
            return names[name]
    raise AttributeError(f"module '__main__' has no attribute {name!r}")


def _imported(folder: str, file: str, module: str | None) -> ModuleType:
    if module is not None:
        return import_module(module)
    spec = spec_from_file_location(UNNAMED, Path(folder, file))
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not Python source.")
    loaded = sys.modules[UNNAMED] = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded

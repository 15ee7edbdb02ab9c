"""Imports a package's entry point, the same way in the sandbox and in-process."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

UNNAMED = "__bot__"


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
    fields = getattr(bot_class, "__dataclass_fields__", getattr(bot_class, "model_fields", ()))
    accepted = inspect.signature(bot_class).parameters if fields else {}
    arguments = {}
    for name, value in params.items():
        # A bundle's JSON has no tuples.
        default = accepted[name].default if name in accepted else getattr(bot_class, name, None)
        value = tuple(value) if isinstance(default, tuple) and isinstance(value, list) else value
        if name in fields and name in accepted:
            arguments[name] = value
        else:
            setattr(bot_class, name, value)
    return bot_class(**arguments)


def lend_to_main(undo: ExitStack, folder: str) -> None:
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

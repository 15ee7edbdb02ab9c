"""Imports a package's entry point, the same way in the sandbox and in-process."""

import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

UNNAMED = "__bot__"


def search_paths(folder: str, paths: Iterable[str]) -> list[str]:
    return [str(Path(folder, path)) for path in paths]


def build_bot(folder: str, file: str, module: str | None, name: str) -> Any:
    """`module` is None for a file that cannot be imported by name, such as bot.v2.py."""
    if module is not None:
        return getattr(import_module(module), name)()
    spec = spec_from_file_location(UNNAMED, Path(folder, file))
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not Python source.")
    loaded = sys.modules[UNNAMED] = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return getattr(loaded, name)()

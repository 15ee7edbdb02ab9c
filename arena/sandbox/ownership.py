"""Which module names are the bot's own, and which others it may import."""

from importlib.machinery import BuiltinImporter, FrozenImporter
from pathlib import PurePosixPath
from typing import Any

from submissions.checks.language import STDLIB
from submissions.checks.package import Package
from submissions.checks.requirements import ALLOWED, importable


def importable_names(package: Package) -> set[str]:
    """Importing one of these is never a breakout, though it fails if it is not pinned."""
    return {*package.modules, *importable(ALLOWED)}


def shadowing_names(package: Package) -> set[str]:
    """The top-level names that mean the bot's own module, whatever else has that name."""
    names = set()
    for file in map(PurePosixPath, package.files):
        for folder in package.entry.paths:
            if file.suffix == ".py" and file.is_relative_to(folder):
                top, *below = file.relative_to(folder).with_suffix("").parts
                # A folder with no __init__.py loses to the standard library, as it does anywhere.
                if below in ([], ["__init__"]) or top not in STDLIB:
                    names.add(top)
    return {name for name in names if not _is_taken(name)}


def entry_point(package: Package) -> tuple[str, str | None, str, dict[str, Any]]:
    """The file, the module if it can be imported by name, the class and its parameters."""
    file, module, name = package.entry.file, package.entry.module, package.entry.name
    by_name = module is not None and module.partition(".")[0] in shadowing_names(package)
    return file, module if by_name else None, name, dict(package.params)


def _is_taken(name: str) -> bool:
    inbuilt = BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name)
    return bool(inbuilt) or name in ("zorlek", "__main__")

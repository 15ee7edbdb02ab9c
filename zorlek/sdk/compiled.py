"""Finds the compiled copies of the busiest modules, which `scripts/compile.py` makes.

A module is compiled if it has a `.pxd` file, which gives its Python source C types, or a `.pyx`
file, which does the same job in C. The Python source alone gives the same results, more slowly.
"""

import os
from importlib.util import source_hash
from pathlib import Path
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

FOLDER = "_compiled"
# Smallest first, so that a build without a compiler fails early.
PACKAGES = ("zorlek.sdk", "arena.sandbox", "arena.engine")


def wanted() -> bool:
    return not os.environ.get("ZORLEK_PURE_PYTHON")


def in_use() -> bool:
    """Whether every package has an up-to-date compiled copy, and will import it."""
    root = Path(__file__).parents[2]
    return wanted() and all(folder_for(root / name.replace(".", "/")).is_dir() for name in PACKAGES)


def cython_files(package: Path) -> list[Path]:
    """Those of its subpackages too, which share its C types and so are compiled with it."""
    return sorted(path for each in ("*.p[xy][dx]", "*/*.p[xy][dx]") for path in package.glob(each))


def module_name(root: Path, cython_file: Path) -> str:
    return ".".join(cython_file.relative_to(root).with_suffix("").parts)


def folder_for(package: Path) -> Path:
    """Named after the sources, so that an edited module is never hidden by an old copy."""
    sources = [path for each in cython_files(package) for path in (each, each.with_suffix(".py"))]
    return package / FOLDER / source_hash(b"".join(map(Path.read_bytes, sources))).hex()


def prefer_compiled(search_path: list[str], is_subpackage: bool = False) -> None:
    """A package calls this with its `__path__`, before any of its compiled modules is imported."""
    own = Path(search_path[0])
    if wanted():
        folder = folder_for(own.parent) / own.name if is_subpackage else folder_for(own)
        if folder.is_dir():
            search_path.insert(0, str(folder))


def attributes(instance: object) -> dict[str, Any]:
    """Like `vars`, but it also sees slots and the `public` attributes of a compiled class."""
    declared = {
        name: getattr(instance, name)
        for name, kind in vars(type(instance)).items()
        if isinstance(kind, GetSetDescriptorType | MemberDescriptorType) and name[:2] != "__"
    }
    return declared | getattr(instance, "__dict__", {})

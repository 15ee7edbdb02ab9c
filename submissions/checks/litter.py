"""What editors, archivers and Python itself leave in a folder. It is no part of a package."""

from collections.abc import Iterable

VENV_MARKER = "pyvenv.cfg"
NAMES = frozenset(
    {
        ".ds_store",
        ".git",
        ".hg",
        ".hypothesis",
        ".idea",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        ".svn",
        ".venv",
        ".vscode",
        "__macosx",
        "__pycache__",
        "desktop.ini",
        "icon\r",
        "thumbs.db",
    }
)


def is_litter(name: str) -> bool:
    """Judges one file or folder by its own name."""
    return name.lower() in NAMES or name.startswith("._")


def without_litter(paths: Iterable[str]) -> list[str]:
    kept = [path for path in paths if not any(map(is_litter, path.split("/")))]
    venvs = tuple(p.removesuffix(VENV_MARKER) for p in kept if p.endswith(f"/{VENV_MARKER}"))
    return [path for path in kept if not path.startswith(venvs)]

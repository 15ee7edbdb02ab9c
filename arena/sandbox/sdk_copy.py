"""The SDK and harness as they were when this process started.

A host outlives upgrades of the installed code, and must go on building bots that speak its wire.
"""

import compileall
import hashlib
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from py_compile import PycInvalidationMode

import zorlek.sdk
from arena.sandbox.runtimes import cached_at
from zorlek.errors import PlatformError
from zorlek.sdk import compiled

INSTALLED = Path(zorlek.sdk.__file__).parent
_KINDS = (".py", ".pxd", ".pyx", ".so") if compiled.wanted() else (".py",)
_SOURCES = {
    path.relative_to(INSTALLED): path.read_bytes()
    for path in INSTALLED.rglob("*")
    if path.suffix in _KINDS
}


def sdk_folder() -> Path:
    """The installed one if the cache cannot be written, so that a backtest needs no home."""
    with suppress(OSError, PlatformError):
        folder = cached_at("sdk", _digest())
        if not folder.exists():
            _write(folder)
        return folder
    return INSTALLED


@cache
def _digest() -> str:
    return hashlib.sha256(repr(sorted(_SOURCES.items())).encode()).hexdigest()


def _write(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".part-") as scratch:
        draft = Path(scratch, "sdk")
        for name, source in _SOURCES.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(source)
        compileall.compile_dir(draft, quiet=2, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
        draft.rename(folder)

"""The bubblewrap command line. A bot sees Python, system libraries, the SDK and little else.

The SDK that it sees is a copy taken when this process started. A host keeps running through an
upgrade of the installed code, and its new bots must still use the same wire format as it does.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import zorlek.sdk
from arena.sandbox.errors import NoSandbox
from arena.sandbox.interpreter import bot_python
from arena.sandbox.limits import TMP_BYTES
from arena.sandbox.runtimes import cached_at
from zorlek.lib.errors import PlatformError
from zorlek.sdk import compiled
from zorlek.sdk.harness.layout import FOLDER, HOSTNAME, PLATFORM, PYTHON, RUNTIME, TMP

NOBODY = "65534"
SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64")
ENVIRONMENT = {
    "HOME": FOLDER,
    "TMPDIR": TMP,
    "USER": "bot",
    "TZ": "UTC",
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONHOME": PYTHON,
    "PYTHONPATH": PLATFORM,
    "LD_LIBRARY_PATH": f"{PYTHON}/lib",
    "LD_ORIGIN_PATH": f"{PYTHON}/bin",  # with no /proc, the loader cannot find this out
    "MALLOC_ARENA_MAX": "2",
    # One thread and no worker processes, so that `n_jobs=-1` is harmless and sums repeat.
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}

INSTALLED = Path(zorlek.sdk.__file__).parent
_KINDS = (".py", ".pxd", ".pyx", ".so") if compiled.wanted() else (".py",)
_SOURCES = {
    path.relative_to(INSTALLED): path.read_bytes()
    for path in INSTALLED.rglob("*")
    if path.suffix in _KINDS
}


def command(runtime: Path | None, info: int, requests: int, replies: int) -> list[str]:
    """bubblewrap writes the bot's process id to `info`. The other two are the harness's pipes."""
    return [
        *_jail(find_bubblewrap()),
        *("--ro-bind", str(sdk_folder()), f"{PLATFORM}/zorlek/sdk"),
        *(("--ro-bind", str(runtime), RUNTIME) if runtime else ()),
        *("--remount-ro", "/", "--info-fd", str(info)),
        *(f"{PYTHON}/bin/python", "-S", "-P", "-B", "-m", "zorlek.sdk.harness"),
        *(str(requests), str(replies)),
    ]


def find_bubblewrap() -> str:
    if sys.platform != "linux":
        raise NoSandbox("The sandbox needs Linux.")
    program = shutil.which("bwrap")
    if program is None:
        raise NoSandbox("The sandbox needs bubblewrap 0.7 or later: install its package.")
    return program


@cache
def _jail(bubblewrap: str) -> tuple[str, ...]:
    return (
        *(bubblewrap, "--unshare-all", "--unshare-user", "--uid", NOBODY, "--gid", NOBODY),
        *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1"),
        *("--hostname", HOSTNAME),
        *_python(),
        *("--ro-bind", str(Path(__file__).with_name("etc") / "hosts"), "/etc/hosts"),
        *("--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"),
        *("--ro-bind-try", "/usr/share/zoneinfo", "/usr/share/zoneinfo"),
        *("--dev-bind", "/dev/null", "/dev/null", "--dev-bind", "/dev/urandom", "/dev/urandom"),
        *("--symlink", "urandom", "/dev/random", "--symlink", TMP, "/dev/shm"),
        *("--symlink", "null", "/dev/stdout", "--symlink", "null", "/dev/stderr"),
        *("--size", str(TMP_BYTES), "--tmpfs", TMP, "--chdir", "/"),
    )


def _python() -> list[str]:
    """The interpreter and the shared libraries, without any package installed beside them."""
    python = bot_python()
    arguments = ["--ro-bind", str(Path(python.executable).resolve()), f"{PYTHON}/bin/python"]
    folders = {f"{PYTHON}/{name}": Path(python.prefix, name) for name in ("lib", python.platlibdir)}
    for name in SYSTEM_LIBRARIES:
        if Path(name).is_symlink():
            arguments += ["--symlink", str(Path(name).readlink()), name]
        elif Path(name).is_dir():
            folders[name] = Path(name)
    for inside, outside in folders.items():
        arguments += ["--ro-bind", str(outside), inside]
        for packages in outside.glob("python*/*-packages"):
            if not (packages.is_symlink() or packages.parent.is_symlink()):
                hidden = f"{inside}/{packages.relative_to(outside)}"
                arguments += ["--tmpfs", hidden, "--remount-ro", hidden]
    return arguments


def sdk_folder() -> Path:
    """The SDK's copy in the cache, or the installed SDK if the cache cannot be written."""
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
        compileall = ("-I", "-S", "-m", "compileall", "-qq", "--invalidation-mode=unchecked-hash")
        subprocess.run([bot_python().executable, *compileall, draft], check=False)
        draft.rename(folder)

"""A bot's pins, resolved to a lock and installed from wheels, so that no package's code runs."""

import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from uv import find_uv_bin

from arena.sandbox.interpreter import bot_python
from submissions.checks.problems import Problem, Rejected
from submissions.checks.requirements import FILE
from zorlek.lib.errors import PlatformError

UV_SECONDS = 1_200
_WHEELS_ONLY = ("--only-binary", ":all:", "--color", "never", "--quiet")
_building: dict[Path, threading.Lock] = {}


def cache_dir() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "zorlek")
    return Path(os.environ.get("ZORLEK_CACHE_DIR") or usual).expanduser().resolve()


def resolve(pins: Mapping[str, str]) -> str:
    """Every package that the pins need, with its version and hashes. No pins give an empty lock.

    The same pins keep their first lock, so they need the network once and share one runtime.
    """
    if not pins:
        return ""
    wanted = "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))
    kept = cached_at("locks", wanted)
    if kept.exists():
        return kept.read_text()
    plain = ("--no-header", "--no-annotate", "--generate-hashes")
    done = _uv("pip", "compile", "-", *plain, given=wanted)
    if done.returncode:
        raise _resolution_failure(" ".join(done.stderr.split()))
    with tempfile.TemporaryDirectory(dir=kept.parent, prefix=".part-") as scratch:
        Path(scratch, "lock").write_text(done.stdout)
        Path(scratch, "lock").replace(kept)
    return done.stdout


def runtime(lock: str) -> Path | None:
    """The folder with the lock's packages, built if need be. An empty lock needs none."""
    if not lock.strip():
        return None
    folder = cached_at("runtimes", lock)
    with _building.setdefault(folder, threading.Lock()):
        if not folder.exists():
            _build(lock, folder)
    return folder


def _build(lock: str, folder: Path) -> None:
    # Build in a temporary folder and rename it, so that no half-built runtime is ever seen.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".part-") as scratch:
        target = Path(scratch, "runtime")
        exactly = ("--require-hashes", "--no-deps")
        done = _uv("pip", "install", "-r", "-", *exactly, "--target", str(target), given=lock)
        if done.returncode:
            raise PlatformError(f"The bot's packages could not be installed. {done.stderr}")
        _compile_bytecode(target)
        with suppress(OSError):  # another process was quicker
            target.rename(folder)
    if not folder.exists():
        raise PlatformError(f"The bot's packages could not be moved to {folder}.")


def _compile_bytecode(folder: Path) -> None:
    """A bot cannot write it. The packages' own tests are half of their source, and never run."""
    python = bot_python().executable
    command = [python, "-I", "-m", "compileall", "-qq", "-j0", "-x", "/tests/", "."]
    subprocess.run(command, cwd=folder, check=False)  # a file that fails is compiled on import


def cached_at(kind: str, content: str) -> Path:
    machine = f"{sys.implementation.cache_tag} {sysconfig.get_platform()}"
    name = hashlib.sha256(f"{machine}\n{content}".encode()).hexdigest()[:32]
    try:
        (cache_dir() / kind).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlatformError(f"Cannot make the cache (set ZORLEK_CACHE_DIR): {error}") from error
    return cache_dir() / kind / name


def _uv(*arguments: str, given: str) -> subprocess.CompletedProcess[str]:
    try:
        # In the cache, so that the settings of whatever project we were started in do not apply.
        return subprocess.run(
            [find_uv_bin(), *arguments, *_WHEELS_ONLY, "--python", bot_python().executable],
            input=given,
            capture_output=True,
            text=True,
            cwd=cache_dir(),
            timeout=UV_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PlatformError(f"uv did not finish: {error}") from error


def _resolution_failure(said: str) -> Rejected | PlatformError:
    # Every allowed package exists, so when a whole one is missing it is the index that failed.
    if "No solution found" not in said or "not found in the" in said:
        return PlatformError(f"The package index could not be read. {said}")
    why = said[max(said.find("Because"), 0) :].partition(" hint:")[0]
    advice = "These pins cannot be installed together from wheels for Python 3.11 on Linux."
    return Rejected([Problem(FILE, 0, f"{advice} {why}")])

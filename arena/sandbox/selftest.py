"""Proves on this machine that the kernel confines a bot, before any real one runs."""

import platform
import re
from functools import cache
from pathlib import Path

from arena.engine.calls.player import Killed, Violation
from arena.sandbox import jail, usage
from arena.sandbox.errors import NoSandbox
from arena.sandbox.interpreter import bot_python
from arena.sandbox.player import SandboxedBot
from seasons.rules import Rules
from submissions.checks.package import load
from submissions.checks.zips import zip_files
from zorlek.lib.errors import PlatformError

# It forks through the C library, so that the seccomp filter must stop it and not the audit hook.
PROBE = """
import ctypes

class Probe:
    def on_tick(self, state):
        ctypes.CDLL(None).fork()
"""
NAMESPACES = ("ipc", "mnt", "net", "pid", "user")
WRITABLE = {"/tmp", "/dev/null", "/dev/urandom"}


@cache
def self_test() -> None:
    """Runs `probe` once per process. A failure is not cached."""
    probe()


@cache
def why_no_sandbox() -> str | None:
    """What this machine lacks, if anything. Any other failure of the sandbox is raised."""
    try:
        jail.find_bubblewrap()
        bot_python()
        self_test()
    except NoSandbox as error:
        return str(error)
    return None


def probe() -> None:
    """Raises `PlatformError`, naming what is wrong."""
    rules = Rules()
    opening = {"ts": 0, "end_ts": 0, "seed": 0, "rules": {}, "bot_id": "probe", "history": []}
    with SandboxedBot(load(zip_files({"bot.py": PROBE})), "", rules) as bot:
        try:
            if not bot.build(0, opening).startswith(b'{"ready"') or bot.pid is None:
                raise _failure(f"a plain bot does not start. {bot.log}")
            _check_confinement(bot.pid)
            bot.call(0, b"", None)
        except Violation:
            return
        except (Killed, OSError) as error:
            raise _failure(str(error)) from error
    raise _failure("a bot was not stopped from starting a process.")


def cpu_name() -> str:
    """Recorded with a run, because numerical libraries can round differently on another."""
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"^model name\s*: (.+)", details.read_text(), re.M)
    return named[1][:120] if named else platform.machine()


def _check_confinement(pid: int) -> None:
    bot = Path("/proc", str(pid))
    for name in NAMESPACES:
        if (bot / "ns" / name).readlink() == Path("/proc/self/ns", name).readlink():
            raise _failure(f"a bot shares the host's {name} namespace.")
    if not re.search(r"^CapPrm:\s0+$", (bot / "status").read_text(), re.M):
        raise _failure("a bot keeps capabilities.")
    mounts = [line.split()[4:6] for line in (bot / "mountinfo").read_text().splitlines()]
    if writable := {place for place, options in mounts if options.startswith("rw")} - WRITABLE:
        raise _failure(f"a bot can write to {', '.join(sorted(writable))}.")
    if not (usage.footprint(pid).peak_bytes and usage.cpu_seconds(pid)):
        raise _failure("this kernel does not report a bot's memory and CPU time.")


def _failure(why: str) -> PlatformError:
    return PlatformError(f"The sandbox failed its self-test: {why}")

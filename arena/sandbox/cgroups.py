"""Gives each bot a cgroup (v2), so that the kernel enforces its memory limit.

`ZORLEK_CGROUP` names a delegated cgroup that has no processes of its own, and that this process is
below. The meter samples resident memory either way, and a bot is normally stopped by that. The
cgroup stops a bot that outruns the samples, or that hides memory in the kernel.
"""

import os
from contextlib import suppress
from pathlib import Path

from arena.sandbox.limits import MB, TMP_BYTES
from zorlek.lib.errors import PlatformError

VARIABLE = "ZORLEK_CGROUP"
# A cgroup counts /tmp and the kernel's own use too, which the cap on resident memory leaves out.
HEADROOM_BYTES = TMP_BYTES + 64 * MB


class Cgroup:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def limit(self, resident_bytes: int) -> None:
        (self._folder / "memory.max").write_text(str(resident_bytes + HEADROOM_BYTES))

    def killed_at_limit(self) -> bool:
        """False for a kill when the whole machine is short, which is not the bot's fault."""
        events = dict(map(str.split, (self._folder / "memory.events").read_text().splitlines()))
        return int(events["oom"]) > 0 and int(events["oom_kill"]) > 0

    def remove(self) -> None:
        with suppress(OSError):  # the next bot to start tries again
            self._folder.rmdir()


def delegated() -> Path | None:
    return Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None


def enclose(pid: int) -> Cgroup | None:
    """Move a new sandbox into a cgroup of its own, before any of the bot's code has run."""
    if (parent := delegated()) is None:
        return None
    folder = parent / f"bot-{pid}"
    try:
        if "memory" not in (parent / "cgroup.controllers").read_text().split():
            raise PlatformError(f"{VARIABLE} is {parent}, which lacks the memory controller.")
        (parent / "cgroup.subtree_control").write_text("+memory")
        _remove_abandoned(parent)
        folder.mkdir(exist_ok=True)
        if (swap := folder / "memory.swap.max").exists():  # only where the kernel counts swap
            swap.write_text("0")
        (folder / "cgroup.procs").write_text(str(pid))
    except OSError as error:
        raise PlatformError(
            f"{VARIABLE} is {parent}, which is not a cgroup delegated to this user: {error}"
        ) from error
    return Cgroup(folder)


def describe() -> str:
    if parent := delegated():
        return f"The kernel holds each bot's memory, in a cgroup under {parent}."
    return f"Each bot's memory is sampled. Set {VARIABLE} to have the kernel hold it too."


def _remove_abandoned(parent: Path) -> None:
    """A host that was killed leaves its bots' empty cgroups behind."""
    for folder in parent.glob("bot-*"):
        if not Path("/proc", folder.name.removeprefix("bot-")).exists():
            Cgroup(folder).remove()

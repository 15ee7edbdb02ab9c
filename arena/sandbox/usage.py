"""A process's CPU, memory and state. Each function raises OSError once the process has gone."""

import os
import time
from pathlib import Path
from stat import S_IRUSR, S_IWUSR
from typing import NamedTuple


class Footprint(NamedTuple):
    peak_bytes: int
    resident_bytes: int
    threads: int
    tmp_bytes: int
    tmp_files: int


def cpu_seconds(pid: int) -> float:
    """Of all its threads, ended ones too. The clock's id is what clock_getcpuclockid gives."""
    return time.clock_gettime(~pid << 3 | 2)


def footprint(pid: int) -> Footprint:
    status = Path(f"/proc/{pid}/status").read_bytes()
    tmp = os.statvfs(f"/proc/{pid}/root/tmp")

    def number(name: bytes) -> int:
        _, found, rest = status.partition(b"\n%s:" % name)
        if not found:
            raise ProcessLookupError(pid)
        return int(rest.split(maxsplit=1)[0])

    page_tables = number(b"VmPTE")
    return Footprint(
        peak_bytes=(number(b"VmHWM") + page_tables) * 1024,
        resident_bytes=(number(b"VmRSS") + page_tables) * 1024,
        threads=number(b"Threads"),
        tmp_bytes=(tmp.f_blocks - tmp.f_bfree) * tmp.f_frsize,
        tmp_files=tmp.f_files - tmp.f_ffree,
    )


def is_asleep(pid: int) -> bool:
    """False while any thread runs, is queued for a CPU, waits for the disk or is suspended."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return all(_stat(thread)[0] in b"SZ" for thread in threads)


def is_waiting(pid: int) -> bool:
    """Whether it is asleep on anything but a pipe to the host, such as that of its next call."""
    on_pipe = "pipe" in Path(f"/proc/{pid}/wchan").read_text()
    return (not on_pipe or _is_on_own_pipe(pid)) and is_asleep(pid)


def _is_on_own_pipe(pid: int) -> bool:
    """Whether it holds both ends of the pipe that it is blocked on."""
    call = Path(f"/proc/{pid}/syscall").read_text().split()  # its number, then its arguments
    if len(call) < 2:  # it has woken
        return False
    files = Path(f"/proc/{pid}/fd")
    pipe = (files / str(int(call[1], 16))).readlink()
    # A link's mode tells whether its descriptor reads or writes.
    modes = [file.lstat().st_mode for file in files.iterdir() if file.readlink() == pipe]
    return all(any(mode & access for mode in modes) for access in (S_IRUSR, S_IWUSR))


def core_of(thread: int) -> int:
    """Where a thread of this process last ran."""
    return int(_stat(Path(f"/proc/self/task/{thread}"))[36])


def idle_seconds() -> dict[int, float]:
    """Of each core, since the machine started."""
    rows = [line.split() for line in Path("/proc/stat").read_text().splitlines()[1:]]
    tick = os.sysconf("SC_CLK_TCK")
    return {int(row[0][3:]): int(row[4]) / tick for row in rows if row[0].startswith("cpu")}


def _stat(task: Path) -> list[bytes]:
    """The stat file's fields from the third on. The second, the name, may contain spaces."""
    return (task / "stat").read_bytes().rpartition(b")")[2].split()

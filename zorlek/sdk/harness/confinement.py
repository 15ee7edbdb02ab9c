"""The limits that the process puts on itself, irreversibly, before any of the bot's code runs."""

import ctypes
import mmap
import os
import resource
import struct
from typing import Any

GB = 1024**3
# Backstops. The host enforces the real memory cap, on resident memory, well below these.
_LIMITS = {
    resource.RLIMIT_AS: 6 * GB,
    resource.RLIMIT_DATA: 3 * GB,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_NOFILE: 256,
    resource.RLIMIT_SIGPENDING: 256,
}
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8


def confine(seccomp_filter: bytes) -> None:
    for limit, value in _LIMITS.items():
        hard = resource.getrlimit(limit)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (value, value))
    # Loaded here and not by bubblewrap, which would have to leave `execve` open to start Python.
    code = ctypes.create_string_buffer(seccomp_filter, len(seccomp_filter))
    program = struct.pack("@HP", len(code) // _INSTRUCTION_BYTES, ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program):
        raise OSError(ctypes.get_errno(), "The kernel refused the seccomp filter")
    mmap.mmap = _Map  # type: ignore[misc]
    # The same on every host, whichever cores the bot happens to be given.
    os.cpu_count = lambda: 1
    os.sched_getaffinity = lambda pid: {0}


class _Map(mmap.mmap):
    """Shared anonymous memory can hide from the cap, and a lone process has no need to share."""

    def __new__(cls, fileno: int, length: int, *arguments: Any, **options: Any) -> "_Map":
        if fileno == -1:
            arguments, options = (), {"flags": mmap.MAP_PRIVATE}
        return super().__new__(cls, fileno, length, *arguments, **options)

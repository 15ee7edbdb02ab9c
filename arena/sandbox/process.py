"""One jailed process and its pipes."""

import json
import os
import select
import signal
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.sandbox import cgroups, jail
from arena.sandbox.log import Log
from zorlek.sdk.harness.pipes import PIPE_BYTES

_KILL = 9  # signal.SIGKILL, which Windows lacks even as a name


class JailedProcess:
    """It dies with the thread that made it, so only the watcher's launcher makes one."""

    def __init__(self, runtime: Path | None, log: Log) -> None:
        self.pid: int | None = None  # the bot's own, known once the harness has sent HELLO
        self._log = log
        self._lock = threading.Lock()
        self._closed = False
        self._cgroup: cgroups.Cgroup | None = None
        with ExitStack() as ours, ExitStack() as theirs:
            requests, self.requests = _pipe(theirs, ours)
            self.replies, replies = _pipe(ours, theirs)
            self.prints, prints = _pipe(ours, theirs)
            self._info, info = _pipe(ours, theirs)
            os.set_blocking(self.prints, False)
            self._bubblewrap = subprocess.Popen(
                jail.command(runtime, info, requests, replies),
                stdin=subprocess.DEVNULL,
                stdout=prints,
                stderr=prints,
                pass_fds=(info, requests, replies),
                env=jail.ENVIRONMENT,
                cwd="/",
                start_new_session=True,  # Ctrl-C is for the host, which then closes this
            )
            self._pipes = ours.pop_all()

    def learn_pid(self) -> None:
        self.pid = json.loads(os.read(self._info, PIPE_BYTES))["child-pid"]
        self._cgroup = cgroups.enclose(self.pid)

    def limit_memory(self, resident_bytes: int) -> None:
        if self._cgroup:
            self._cgroup.limit(resident_bytes)

    def ran_out_of_memory(self) -> bool:
        """Whether the kernel killed it for passing its own cgroup's limit."""
        return bool(self._cgroup and self._cgroup.killed_at_limit())

    def drain(self) -> int:
        """Move what it has printed into the log, and say how much that was."""
        with self._lock:
            try:
                data = b"" if self._closed else os.read(self.prints, PIPE_BYTES)
            except BlockingIOError:
                return 0
            self._log.write(data)
            return len(data)

    def reply_is_pending(self) -> bool:
        """False if the bot has already replied and the host has yet to read it."""
        pipes = select.poll()
        pipes.register(self.replies, select.POLLIN)
        pipes.register(self.requests, select.POLLOUT)
        return len(pipes.poll(0)) < 2

    def request_stack_dump(self) -> None:
        self._signal(signal.SIGUSR1)

    def kill(self) -> None:
        self._signal(_KILL)

    def exit_status(self, timeout: float) -> int | None:
        """128 plus the signal if one ended it, and None if it still runs."""
        try:
            status = self._bubblewrap.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        return status if status >= 0 else 128 + _KILL  # bubblewrap was killed, and the bot with it

    def close(self) -> None:
        self.kill()
        self._bubblewrap.wait()
        self.drain()
        if self._cgroup:
            self._cgroup.remove()
        with self._lock:
            self._closed = True
            self._pipes.close()

    def _signal(self, number: int) -> None:
        # bubblewrap ends as soon as it has reaped the bot, so while it runs the id is the bot's.
        if self._bubblewrap.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid or self._bubblewrap.pid, number)


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    ends = os.pipe()
    reader.callback(os.close, ends[0])
    writer.callback(os.close, ends[1])
    return ends

"""A bot in the sandbox, as the engine's player."""

import json
import threading
from contextlib import suppress
from os import read
from typing import IO, Any, NamedTuple, NoReturn, Self

from arena.engine.calls.player import Killed, Violation
from arena.engine.calls.plots import Plots
from arena.engine.calls.replies import Failed, read_interval
from arena.sandbox import endings, runtimes
from arena.sandbox.limits import CHECKPOINT_BYTES, REPLAY_FACTOR
from arena.sandbox.log import Log
from arena.sandbox.meter import Meter
from arena.sandbox.ownership import entry_point, importable_names, shadowing_names
from arena.sandbox.seccomp import seccomp_filter
from arena.sandbox.watcher import watcher
from seasons.rules import Rules
from submissions.checks.package import Package
from zorlek.lib.errors import PlatformError
from zorlek.lib.text import printable
from zorlek.sdk.harness.calls import ask
from zorlek.sdk.harness.pipes import (
    HELLO,
    NOTICE,
    PIPE_BYTES,
    RESTORE,
    SAVE,
    frame,
    write_all,
    write_command,
)
from zorlek.sdk.wire import MAX_REPLY, MAX_TEXT, PLOTTED, REQUEST, News, Opening

SECONDS_TO_EXIT = 10


class Spent(NamedTuple):
    """Seconds that a replay would spend too. Queueing for a CPU is not counted."""

    cpu: float
    waited: float

    @property
    def charged(self) -> float:
        """As the time budget counts it: the CPU time or half the wall time, whichever is more."""
        return max(self.cpu, (self.cpu + self.waited) / 2)


class SandboxedBot:
    """One thread at a time may call it. With `replay`, it has double the time and memory."""

    def __init__(self, package: Package, lock: str, rules: Rules, replay: bool = False) -> None:
        self.plots = Plots()
        self._bars: Any = None
        self._package = package
        self._lock = lock  # the pinned requirements
        self._timeout = float(rules.tick_timeout_s)
        self._factor = REPLAY_FACTOR if replay else 1
        self._log = Log()
        self._meter: Meter | None = None
        self._requests = self._replies = -1
        self._cpu_seconds = 0.0
        self._spent = Spent(0.0, 0.0)  # by the processes that have ended

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def log(self) -> str:
        """What the bot has printed in all its builds, and why each one ended."""
        self._drain()
        return self._log.text()

    @property
    def log_size(self) -> int:
        """Grows whenever `log` changes, and is cheap to read."""
        self._drain()
        return self._log.size

    @property
    def pid(self) -> int | None:
        """The bot's process, while it has one."""
        return meter.process.pid if (meter := self._meter) else None

    @property
    def cpu_seconds(self) -> float:
        """Used since the last build."""
        return meter.cpu_seconds if (meter := self._meter) else self._cpu_seconds

    @property
    def checkpoint_seconds(self) -> float:
        """What its latest save or restore would have cost it, had that been a call."""
        return meter.checkpoint_seconds if (meter := self._meter) else 0.0

    @property
    def spent(self) -> Spent:
        """By all its builds."""
        spent, meter = self._spent, self._meter
        if meter is None:
            return spent
        return Spent(spent.cpu + meter.cpu_seconds, spent.waited + meter.waited_seconds)

    def spent_now(self) -> Spent:
        """`spent` is as of the watcher's latest sample, which is too coarse for a few calls."""
        if meter := self._meter:
            meter.sample(0.0)
        return self.spent

    def build(self, ts: int, opening: Opening) -> bytes:
        self.close()
        runtime = runtimes.runtime(self._lock)
        meter = self._meter = watcher().launch(runtime, self._log, self._timeout, ts)
        self._requests, self._replies = meter.process.requests, meter.process.replies
        printed = self._log.size
        with suppress(BrokenPipeError):
            write_all(self._requests, frame(ts, value=self._setup(opening)))
        if read(self._replies, PIPE_BYTES) != HELLO:
            self.close()
            said = self._log.text().strip().rpartition("\n")[2] if self._log.size > printed else ""
            raise meter.verdict or endings.never_started(said)
        try:
            meter.process.learn_pid()
        except PlatformError:
            self.close()
            raise
        meter.start(self._factor)
        return self.call(ts, b"", None)

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        meter = self._meter
        if meter is None:
            raise PlatformError("The bot was called before it was built.")
        meter.ts = ts
        meter.calls += 1
        meter.waiting = True
        try:
            data = ask(self._requests, self._replies, ts, rows, news)
        except BrokenPipeError:
            self._end(meter, b"", broken=True)
        if data == b"\n":
            reply = b""
        else:
            reply, whole, more = data.partition(b"\n")
            if not whole or more or reply[:1] == NOTICE:
                reply = self._read_rest(meter, data)
            while reply[:1] == REQUEST:
                reply = self._send_bars(meter, ts, reply[1:])
            if reply[:1] == PLOTTED:
                reply = self.plots.take(ts, reply)
        meter.waiting = False
        if meter.needs_check:
            self._check_meter(meter)
        return reply

    def rest(self) -> None:
        if self._meter:
            self._meter.needs_check = True  # the next call may come from another thread

    def save(self, file: IO[bytes]) -> None:
        """Write the bot as opaque bytes. Raises `Failed` if it cannot be saved, or `Killed`."""
        self._command(SAVE, file)

    def restore(self, ts: int, opening: Opening, saved: IO[bytes]) -> None:
        """Build the bot in a new sandbox, and load a saved one over it. Raises `Killed`."""
        try:
            read_interval(self.build(ts, opening | {"history": []}))
            self._command(RESTORE, saved)
        except (Failed, Violation) as failure:
            self.close()
            raise Killed("exit", str(failure)) from None

    def end_replay(self) -> None:
        """The bot has caught up with its journal, and goes on under the usual caps."""
        if self._factor != 1:
            self._factor = 1
            if self._meter:
                self._meter.start(self._factor)

    def close(self) -> None:
        self._spent = self.spent
        meter, self._meter = self._meter, None
        if meter:
            self._cpu_seconds = meter.cpu_seconds
            watcher().close(meter)

    def _setup(self, opening: Opening) -> dict[str, Any]:
        package, self._bars = self._package, opening.get("bars")
        return {
            "opening": opening | {"bars": None},
            "files": dict(package.files),
            "entry": entry_point(package),
            "paths": list(package.entry.paths),
            "shadows": shadowing_names(package),
            "importable": importable_names(package),
            "seccomp": seccomp_filter(),
        }

    def _command(self, name: str, file: IO[bytes]) -> None:
        """Have the harness save or restore between calls. It can never disqualify the bot."""
        meter = self._meter
        if meter is None:
            raise PlatformError("The bot was called before it was built.")
        meter.begin_checkpoint()
        meter.calls += 1
        meter.waiting = True
        try:
            with suppress(BrokenPipeError):
                write_command(self._requests, meter.ts, name, file if name == RESTORE else None)
            self._read_answer(meter, file if name == SAVE else None)
            self._check_meter(meter)
        except Violation as violation:
            raise Killed("exit", violation.sentence) from None
        finally:
            meter.waiting = False
            if self._meter:
                meter.end_checkpoint()

    def _read_answer(self, meter: Meter, saved: IO[bytes] | None) -> None:
        """Reads an empty line, an error, or a length and that many bytes, which go to `saved`."""
        first = read(self._replies, PIPE_BYTES)
        line, whole, rest = first.partition(b"\n")
        if first == b"\n" and saved is None:
            return
        try:
            header = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            self._end(meter, first, broken=not first)
        length, error = header.get("saved"), header.get("error")
        if whole and not rest and isinstance(error, str):
            raise Failed(printable(error[:MAX_TEXT].encode(errors="replace").decode()))
        fits = type(length) is int and len(rest) <= length <= CHECKPOINT_BYTES
        if not whole or not fits or saved is None:
            self._end(meter, b"", broken=False)
        missing = header["saved"] - saved.write(rest)
        while missing:
            if not (more := read(self._replies, min(missing, PIPE_BYTES))):
                self._end(meter, b"", broken=True)
            missing -= saved.write(more)

    def _send_bars(self, meter: Meter, ts: int, request: bytes) -> bytes:
        """Answer a request for bars, and return the bot's next line."""
        try:
            wanted = json.loads(request)
        except (ValueError, RecursionError):
            self._end(meter, b"", broken=False)
        meter.waiting = self._bars.is_overused  # reading the tape is free until overused
        bars = self._bars(ts, wanted)
        meter.waiting = True
        with suppress(BrokenPipeError):
            write_all(self._requests, frame(ts, value=bars))
        return self._read_rest(meter, read(self._replies, PIPE_BYTES))

    def _drain(self) -> None:
        if meter := self._meter:
            meter.process.drain()

    def _check_meter(self, meter: Meter) -> None:
        meter.needs_check = False
        meter.caller = threading.get_native_id()
        meter.check_memory()
        if meter.verdict:
            self._raise(meter, meter.verdict)

    def _read_rest(self, meter: Meter, data: bytes) -> bytes:
        """Finish reading a long reply. If it is a notice or is malformed, end the bot."""
        more = data
        while more and b"\n" not in more and len(data) <= MAX_REPLY:
            more = read(self._replies, PIPE_BYTES)
            data += more
        reply, whole, extra = data.partition(b"\n")
        if not whole or extra or reply[:1] == NOTICE or len(reply) > MAX_REPLY:
            self._end(meter, data, broken=not more)
        return reply

    def _end(self, meter: Meter, data: bytes, *, broken: bool) -> NoReturn:
        status = None
        if broken:
            status = meter.process.exit_status(SECONDS_TO_EXIT)
            if status is not None:
                data += read(self._replies, PIPE_BYTES)  # a thread's notice, from between calls
        notice = next((line for line in data.split(b"\n") if line[:1] == NOTICE), None)
        if notice is not None:
            self._raise(meter, endings.from_notice(notice[1:], self._package.files))
        if meter.process.ran_out_of_memory():
            self._raise(meter, meter.verdict or endings.ending("memory", None))
        self._raise(meter, meter.verdict or endings.from_status(status))

    def _raise(self, meter: Meter, ending: Killed | Violation | PlatformError) -> NoReturn:
        self.close()
        self._log.say(meter.ts, str(ending))
        raise ending

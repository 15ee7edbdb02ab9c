"""Runs a sweep's or a stress test's backtests in other processes, one for each core."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from pickle import PicklingError
from typing import NamedTuple, Self

import cloudpickle
from loky import ProcessPoolExecutor, cpu_count

from arena.tape.block import TapeSource
from arena.tape.files import open_tape, write_tape
from arena.tape.parts import cut_tape
from seasons.rules import Rules
from zorlek.lib.errors import InputError, PlatformError
from zorlek.research.backtests.adjusted import OrderActivity
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.figures import Figures
from zorlek.research.backtests.runs import run_backtest
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.own_code import OwnCode
from zorlek.research.bots.params import Params, as_json
from zorlek.research.progress import counting_runs


@dataclass(frozen=True)
class Job:
    """One backtest, by how it differs from the conditions that all of them share."""

    params: Params
    start: int | None = None
    stop: int | None = None
    trades_from: int | None = None
    tick_interval: int | None = None
    rules: Mapping[str, object] = field(default_factory=dict)
    seed: int | None = None
    edit: Callable[[TapeSource], TapeSource] | None = None


class JobResult(NamedTuple):
    figures: Figures
    activity: OrderActivity


class Workers:
    """Each process has a pool to itself, so that a crash fails only its own job."""

    def __init__(self, entrant: Entrant, conditions: Conditions, count: int | None) -> None:
        if count is not None and count < 1:
            raise InputError("It takes at least one job.")
        self._entrant, self._conditions, self._count = entrant, conditions, count or cpu_count()
        self._idle: list[ProcessPoolExecutor] = []
        self._busy: dict[Future[JobResult], tuple[int, ProcessPoolExecutor]] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for pool in self._idle:
            pool.shutdown()
        for _, pool in self._busy.values():
            pool.shutdown(kill_workers=True)
        self._cleanup.close()

    def all(self, jobs: Sequence[Job]) -> list[JobResult]:
        return [run for _, run in sorted(self.run(jobs), key=itemgetter(0))]

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, JobResult]]:
        """Each job's number and result, as it finishes."""
        waiting = list(enumerate(jobs))[::-1]
        setting = self._tape_file(), self._conditions.rules, self._conditions.seed
        with counting_runs(len(jobs)) as count_one:
            while waiting or self._busy:
                while waiting and len(self._busy) < self._count:
                    number, job = waiting.pop()
                    pickled, pool = self._pickled(job), self._idle.pop() if self._idle else _pool()
                    self._busy[pool.submit(_run, pickled, *setting)] = number, pool
                for future in wait(self._busy, return_when=FIRST_COMPLETED).done:
                    number, pool = self._busy.pop(future)
                    count_one()
                    if isinstance(future.exception(), BrokenExecutor):
                        pool.shutdown()
                        yield number, _failed(jobs[number], "Its process died.")
                    else:
                        self._idle.append(pool)
                        yield number, future.result()

    def _pickled(self, job: Job) -> bytes:
        """The builder's own modules are pickled by value, so that changes since import are kept."""
        bot_class = self._entrant.bot_class
        with ExitStack() as undo:
            for module in OwnCode(bot_class).modules.values() if bot_class else ():
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    undo.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return bytes(cloudpickle.dumps((self._entrant, job)))
            except (PicklingError, TypeError) as error:
                raise InputError(
                    f"{self._entrant.entry} cannot be sent to other processes: {error}."
                ) from None

    def _tape_file(self) -> Path:
        """A CSV is parsed once, and not by every process."""
        if (file := self._conditions.file) is None:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="zorlek-"))
            write_tape(self._conditions.tape, file := Path(folder, "tape.parquet"))
            self._conditions = replace(self._conditions, file=file)
        return file


def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(
        max_workers=1,
        initializer=_set_up_worker,
        initargs=(os.getpid(),),
        # The sandbox's hash seed, and one thread each, since there is a worker for every core.
        env={"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )


def _set_up_worker(parent: int) -> None:
    def end_with_parent() -> None:
        """A sweep that is killed, as when a notebook restarts, cannot end its workers."""
        while os.getppid() == parent:
            threading.Event().wait(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the sweep
    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


def _run(pickled: bytes, file: Path, rules: Rules, seed: int) -> JobResult:
    entrant, job = cloudpickle.loads(pickled)
    entrant = replace(entrant, package=replace(entrant.package, params=job.params))
    tape = _part_of(file, job.start, job.stop)
    conditions = Conditions(
        job.edit(tape) if job.edit else tape,
        rules.changed(job.rules),
        seed if job.seed is None else job.seed,
        trades_from=job.trades_from,
        tick_interval=job.tick_interval,
    )
    try:
        run = run_backtest([entrant], conditions, keep_fills=False)
    except PlatformError as error:
        return _failed(job, str(error))
    return JobResult(run.figures(), run.activity)


@lru_cache(maxsize=1)
def _part_of(file: Path, start: int | None, stop: int | None) -> TapeSource:
    return cut_tape(open_tape(file), start, stop)


def _failed(job: Job, sentence: str) -> JobResult:
    figures = Figures(status="failed", problems=[sentence], params=as_json(job.params))
    return JobResult(figures, OrderActivity())

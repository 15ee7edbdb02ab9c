"""Runs a sweep's backtests in other processes, one for each core."""

import os
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from pickle import PicklingError
from typing import NamedTuple, Self

import cloudpickle
from loky import ProcessPoolExecutor

from arena.tape.files import open_tape, write_tape
from seasons.rules import Rules
from zorlek.lib.errors import InputError, PlatformError
from zorlek.research.conditions import Conditions
from zorlek.research.entrants import Entrant
from zorlek.research.params import Params
from zorlek.research.runs import FIGURES, Document, run_backtest


class Job(NamedTuple):
    params: Params
    start: int | None = None
    stop: int | None = None


class Workers:
    """Each process has a pool to itself, so that one which dies takes only its own job along."""

    def __init__(self, entrant: Entrant, conditions: Conditions, count: int) -> None:
        self._conditions, self._count = conditions, count
        self._idle: list[ProcessPoolExecutor] = []
        self._busy: dict[Future[Document], tuple[int, ProcessPoolExecutor]] = {}
        self._cleanup = ExitStack()
        try:
            self._entrant = cloudpickle.dumps(entrant)
        except (PicklingError, TypeError) as error:
            raise InputError(
                f"{entrant.entry} cannot be sent to other processes: {error}."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for pool in self._idle:
            pool.shutdown()
        for _, pool in self._busy.values():
            pool.shutdown(kill_workers=True)
        self._cleanup.close()

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Document]]:
        """Each job's number and figures, as it finishes."""
        waiting = list(enumerate(jobs))[::-1]
        setting = self._entrant, self._tape_file(), self._conditions.rules, self._conditions.seed
        while waiting or self._busy:
            while waiting and len(self._busy) < self._count:
                (number, job), pool = waiting.pop(), self._idle.pop() if self._idle else _pool()
                self._busy[pool.submit(_run, *setting, job)] = number, pool
            for future in wait(self._busy, return_when=FIRST_COMPLETED).done:
                number, pool = self._busy.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    pool.shutdown()
                    yield number, _failed(jobs[number], "Its process died.")
                else:
                    self._idle.append(pool)
                    yield number, future.result()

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
        initializer=_start,
        initargs=(os.getpid(),),
        # As in the sandbox, and one thread is all that each core's worker should take.
        env={"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )


def _start(parent: int) -> None:
    def end_with_parent() -> None:
        """A sweep that is killed, as when a notebook restarts, cannot end its workers."""
        while os.getppid() == parent:
            threading.Event().wait(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the sweep
    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


def _run(pickled: bytes, tape: Path, rules: Rules, seed: int, job: Job) -> Document:
    entrant: Entrant = cloudpickle.loads(pickled)
    entrant = replace(entrant, package=replace(entrant.package, params=job.params))
    try:
        conditions = _conditions(tape, rules, seed, job.start, job.stop)
        return run_backtest([entrant], conditions).figures()
    except PlatformError as error:
        return _failed(job, str(error))


@lru_cache(maxsize=1)
def _conditions(
    tape: Path, rules: Rules, seed: int, start: int | None, stop: int | None
) -> Conditions:
    return Conditions(open_tape(tape), rules, seed).between(start, stop)


def _failed(job: Job, sentence: str) -> Document:
    verdict = {"status": "failed", "reason": None, "problems": [sentence], "warnings": []}
    return verdict | dict.fromkeys((*FIGURES, "score_parts")) | {"params": job.params}

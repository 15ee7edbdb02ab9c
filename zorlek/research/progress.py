"""Progress on a terminal or in a notebook, and nothing in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import count

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

from arena.tape.block import TapeSource


def starting(in_process: bool) -> AbstractContextManager[object]:
    text = "Starting the sandbox. New pins take a minute to install."
    return nullcontext() if in_process else Console(stderr=True).status(text)


def progress_bar(*more: ProgressColumn, hidden: bool = False) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        *more,
        # The real stream, because an in-process bot swaps `sys.stderr` while it runs.
        console=Console(file=sys.stderr, force_jupyter=False),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=hidden or not sys.stderr.isatty(),
    )


@contextmanager
def tape_progress(
    label: str, tape: TapeSource, hidden: bool = False
) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the second that has been reached."""
    with progress_bar(hidden=hidden) as bar:
        task = bar.add_task(label, total=tape.last_ts - tape.first_ts)
        yield lambda ts: bar.update(task, completed=ts - tape.first_ts)


@contextmanager
def counting_runs(total: int) -> Iterator[Callable[[], object]]:
    """Gives a function to call after each run."""
    if Console().is_jupyter:  # a notebook cannot redraw a bar, but it can rewrite a line
        done = count(1)
        yield lambda: print(f"\r{next(done):,} of {total:,} runs", end="", flush=True)
        print()
    else:
        with progress_bar(MofNCompleteColumn()) as bar:
            yield partial(bar.advance, bar.add_task("Running", total=total))

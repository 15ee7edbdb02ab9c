"""A progress bar that shows only on a terminal."""

import sys
from contextlib import AbstractContextManager, nullcontext

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def starting(in_process: bool) -> AbstractContextManager[object]:
    text = "Starting the sandbox. New pins take a minute to install."
    return nullcontext() if in_process else Console(stderr=True).status(text)


def progress_bar(hidden: bool = False, counted: bool = False) -> Progress:
    # The real stream, because an in-process bot swaps `sys.stderr` while it runs.
    console = Console(file=sys.stderr, force_jupyter=False)
    return Progress(
        *Progress.get_default_columns(),
        *([MofNCompleteColumn()] if counted else []),
        console=console,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=hidden or not console.is_terminal,
    )

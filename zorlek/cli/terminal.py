"""The console, tables and messages that the commands share."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

LOG_LINES = 20


def plain_console() -> Console:
    """It reads no markup in users' text, and leaves long lines for the terminal to wrap."""
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200  # so that tables in a file or a pipe are not wrapped
    return console


def text_table(head: Iterable[str], rows: Iterable[Sequence[str]] = (), left: int = 1) -> Table:
    """The first `left` columns are aligned left, and the others right."""
    columns = (
        Column(name, justify="left" if place < left else "right", overflow="fold")
        for place, name in enumerate(head)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table


def show_log_end(console: Console, log: str) -> None:
    console.print("\nThe end of its log (--log FILE writes all of it):", style="bold")
    for line in log.splitlines()[-LOG_LINES:]:
        console.print(f"  {line:.300}")


def say(message: str) -> None:
    """To stderr, so that stdout holds only the result."""
    print(message, file=sys.stderr, flush=True)

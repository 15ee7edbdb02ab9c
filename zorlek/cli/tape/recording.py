"""What the commands that record the live feed share."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

from seasons.rules import DAY
from zorlek.lib.errors import InputError


def seconds_of(minutes: float) -> int:
    if not 1 <= minutes * 60 <= 366 * DAY:
        raise InputError("--minutes must be from a second to a year.")
    return round(minutes * 60)


def refuse_existing(*paths: Path | None) -> None:
    for path in paths:
        if path and path.exists():
            raise InputError(f"{path} exists, and a recording cannot be made again. Move it first.")


@contextmanager
def stop_on_signals(can_force_quit: bool = False) -> Iterator[Event]:
    """Set by Ctrl-C, a closed terminal or a request to end, so that the tape is still written.

    With `can_force_quit`, a second Ctrl-C interrupts as usual.
    """
    stop = Event()

    def on_signal(number: int, _: object) -> None:
        if can_force_quit and stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    with ExitStack() as undo:
        for number in {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
            undo.callback(signal.signal, number, signal.signal(number, on_signal))
        yield stop

"""Finds the bot's own line behind something that happened."""

import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType

Place = tuple[str, int]  # a file of the package, and a line in it


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    """`frame` and all that called it, innermost first."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def place_in_stack(frame: FrameType | None, folder: str) -> Place | None:
    return _first_own(((each, each.f_lineno) for each in callers(frame)), folder)


def place_of_error(error: BaseException, folder: str) -> Place | None:
    return _first_own(reversed([*traceback.walk_tb(error.__traceback__)]), folder)


def _first_own(lines: Iterable[tuple[FrameType, int]], folder: str) -> Place | None:
    for frame, line in lines:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder):
            return file.relative_to(folder).as_posix(), line
    return None

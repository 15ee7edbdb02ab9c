"""The exception behind a lost call. It is in the bot's log, so only its team may see it."""

import re

HEADING = "Traceback (most recent call last):"
STAMP = re.compile(r"^\[[\d :-]{19}\] ")
LENGTH = 300


def last_exception(log: str) -> str:
    """As in "NameError: name 'x' is not defined", or nothing."""
    _, found, rest = log.rpartition(HEADING)
    lines = (STAMP.sub("", line) for line in rest.splitlines() if found)
    # Python indents a traceback's frames, and the exception is the first line that is not.
    return next((line[:LENGTH] for line in lines if line[:1].strip()), "")

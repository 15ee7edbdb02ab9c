"""The exception behind a lost call. It is in the bot's log, so only its team may see it."""

import re

# Python indents a traceback's frames, and the exception is the first line that is not.
_EXCEPTION = re.compile(r"^Traceback \(most recent call last\):\n(?: .*\n)*(\S.*)", re.MULTILINE)
LENGTH = 300


def last_exception(log: str) -> str:
    """As in "NameError: name 'x' is not defined", or nothing."""
    start = log.rfind("Traceback (most recent call last):")
    found = _EXCEPTION.search(log, max(start, 0))
    return found[1][:LENGTH] if found else ""

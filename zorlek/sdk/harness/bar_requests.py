"""Asks the host for bars in the middle of a call, over the call's own two pipes."""

import threading
from typing import Any

from zorlek.sdk.bars import Source
from zorlek.sdk.harness.pipes import read_frame, write_all
from zorlek.sdk.wire import REQUEST, encode

# Kept here and not in the session, which a checkpoint carries to a process with other pipes.
_pipes: list[int] = []
_one_thread = threading.Lock()


def bars_from_host(requests: int, replies: int) -> Source:
    _pipes[:] = requests, replies
    return _ask


def _ask(ts: int, request: list[Any]) -> list[Any]:
    """`ts` is ignored: the host uses its own clock, so a bot cannot ask for later bars."""
    requests, replies = _pipes
    with _one_thread:
        write_all(replies, REQUEST + encode(request).encode() + b"\n")
        bars: list[Any] = read_frame(requests)[2]
    return bars

"""The two ends of a call over the pipes. `lockstep.pyx` must do the same."""

import os
from collections.abc import Callable
from functools import partial

from zorlek.sdk.harness.pipes import PIPE_BYTES, frame, read_frame, write_all
from zorlek.sdk.wire import News

Call = Callable[[int, bytes, News | None], bytes]


def ask(requests: int, replies: int, ts: int, rows: bytes, news: News | None) -> bytes:
    """The host's end. Returns the first read of the reply."""
    write_all(requests, frame(ts, rows, news))
    return os.read(replies, PIPE_BYTES)


def answer_calls(requests: int, replies: int, call: Call) -> None:
    """The bot's end. Returns when the host has gone."""
    for start in iter(partial(os.read, requests, PIPE_BYTES), b""):
        write_all(replies, call(*read_frame(requests, start)) + b"\n")

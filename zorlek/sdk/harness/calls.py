"""The two ends of a call over the pipes. `calls.pyx` must do the same."""

import os
from collections.abc import Callable

from zorlek.sdk.harness.pipes import PIPE_BYTES, frame, read_frame, write_all
from zorlek.sdk.wire import News


def ask(requests: int, replies: int, ts: int, rows: bytes, news: News | None) -> bytes:
    """The engine's end of a call. Returns the first read of the reply."""
    write_all(requests, frame(ts, rows, news))
    return os.read(replies, PIPE_BYTES)


def answer_calls(
    requests: int, replies: int, call: Callable[[int, bytes, News | None], bytes]
) -> tuple[str, bytes] | None:
    """The bot's end. Returns the next command with its bytes, or None once the engine has gone."""
    while start := os.read(requests, PIPE_BYTES):
        ts, rows, news = read_frame(requests, start)
        if type(news) is str:
            return news, rows
        write_all(replies, call(ts, rows, news) + b"\n")
    return None

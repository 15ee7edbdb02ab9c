import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from zorlek.sdk.harness.calls import answer_calls, ask
from zorlek.sdk.harness.pipes import HEADER, PIPE_BYTES, frame, read_frame


@contextmanager
def pipes():
    (bot_reads, host_writes), (host_reads, bot_writes) = os.pipe(), os.pipe()
    with ThreadPoolExecutor(1) as thread:
        try:
            yield (host_writes, host_reads), (bot_reads, bot_writes), thread
        finally:
            os.close(host_writes)
    for pipe in (bot_reads, host_reads, bot_writes):
        os.close(pipe)


def test_calls_and_replies_of_any_length_arrive_whole():
    full, heard = PIPE_BYTES - HEADER.size, []
    calls = [
        (2**40 + size, os.urandom(size), news)
        for size in (0, 72, full - 30, full - 1, full, full + 1, 3 * full)
        for news in (None, (10**30, {"é": None}))
    ]

    def echo(*call):
        heard.append(call)
        return call[1].hex().encode()

    with pipes() as (host, bot, thread):
        answering = thread.submit(answer_calls, *bot, echo)
        for call in calls:
            reply = ask(*host, *call)
            while not reply.endswith(b"\n"):
                reply += os.read(host[1], PIPE_BYTES)
            assert reply == call[1].hex().encode() + b"\n"
    assert (answering.result(), heard) == (None, calls)


@pytest.mark.parametrize("size", [72, 3 * PIPE_BYTES])
def test_a_signal_is_handled_while_waiting_and_loses_nothing(size):
    handled, waiting = threading.Event(), threading.get_ident()

    def answer_after_a_signal(requests, replies):
        while not handled.wait(0.02):
            signal.pthread_kill(waiting, signal.SIGUSR2)
        call = read_frame(requests)
        os.write(replies, b"late\n")
        return call

    before = signal.signal(signal.SIGUSR2, lambda *_: handled.set())
    try:
        with pipes() as (host, bot, thread):
            heard = thread.submit(answer_after_a_signal, *bot)
            assert ask(*host, 5, b"r" * size, None) == b"late\n"
    finally:
        signal.signal(signal.SIGUSR2, before)
    assert frame(*heard.result()) == frame(5, b"r" * size)


def test_asking_a_bot_that_has_gone_is_a_broken_pipe():
    gone, requests = os.pipe()
    os.close(gone)
    with pytest.raises(BrokenPipeError):
        ask(requests, requests, 5, b"", None)
    os.close(requests)

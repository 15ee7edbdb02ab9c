"""Each module that is also written in C, against its Python source."""

import os
import runpy
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zorlek.sdk
from zorlek.sdk import Order, Tick, packing
from zorlek.sdk.harness import lockstep
from zorlek.sdk.harness.pipes import HEADER, PIPE_BYTES, frame, read_frame
from zorlek.sdk.wire import ROW


def source_of(name):
    return SimpleNamespace(**runpy.run_path(Path(zorlek.sdk.__file__).parent / name))


PACKING = source_of("packing.py")
ENDS = {"in use": lockstep, "Python": source_of("harness/lockstep.py")}
either_end = pytest.mark.parametrize("ends", ENDS.values(), ids=ENDS)

PLAIN = (
    st.sampled_from([None, True, False, -0.0, "", "yes"])
    | st.floats(0, 1)
    | st.integers(0, 10**9)
    | st.text(st.characters(codec="ascii", min_codepoint=31), max_size=8)
)
ANY = PLAIN | st.floats() | st.integers() | st.text() | st.just("x" * 9_000) | st.lists(PLAIN)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("fields", [PLAIN, ANY], ids=["plain", "any"])
@given(data=st.data())
def test_orders_are_spelt_alike(fields, data):
    drawn = data.draw(st.lists(st.lists(fields, max_size=12), max_size=3))
    orders = [tuple.__new__(Order, each) for each in drawn]
    assert outcome(packing.json_of, orders) == outcome(PACKING.json_of, orders)


def test_orders_are_spelt_alike_at_any_length_and_price():
    for length in range(16_250, 16_400):
        orders = [Order.buy("m" * length, 1, 0.5)]
        assert packing.json_of(orders) == PACKING.json_of(orders)
    orders = [[Order.buy("m", 1, 1 - step / 10_000)] for step in range(10_001)] * 2
    assert [*map(packing.json_of, orders)] == [*map(PACKING.json_of, orders)]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 2**40]),
            st.integers(0, 2),
            st.integers(0, 3),
            *[st.floats(allow_nan=False)] * 7,
        )
    )
)
def test_rows_become_the_same_ticks(rows):
    packed, ids = b"".join(ROW.pack(*row) for row in rows), dict(enumerate("abc"))
    ticks, expected = {}, {}
    packing.apply_rows(ticks, packed, ids)
    PACKING.apply_rows(expected, packed, ids)
    assert repr(ticks) == repr(expected)
    assert all(type(tick) is Tick for tick in ticks.values())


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


@either_end
@pytest.mark.parametrize("other", ENDS.values(), ids=ENDS)
def test_calls_and_replies_of_any_length_arrive_whole(ends, other):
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
        answering = thread.submit(other.answer_calls, *bot, echo)
        for call in calls:
            reply = ends.ask(*host, *call)
            while not reply.endswith(b"\n"):
                reply += os.read(host[1], PIPE_BYTES)
            assert reply == call[1].hex().encode() + b"\n"
    assert (answering.result(), heard) == (None, calls)


@either_end
@pytest.mark.parametrize("size", [72, 3 * PIPE_BYTES])
def test_a_signal_is_handled_while_waiting_and_loses_nothing(ends, size):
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
            assert ends.ask(*host, 5, b"r" * size, None) == b"late\n"
    finally:
        signal.signal(signal.SIGUSR2, before)
    assert frame(*heard.result()) == frame(5, b"r" * size)


@either_end
def test_asking_a_bot_that_has_gone_is_a_broken_pipe(ends):
    gone, requests = os.pipe()
    os.close(gone)
    with pytest.raises(BrokenPipeError):
        ends.ask(requests, requests, 5, b"", None)
    os.close(requests)

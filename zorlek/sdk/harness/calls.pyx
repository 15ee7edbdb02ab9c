"""`calls.py` in C. A long frame, a short write, a signal or an error is left to Python."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy
from posix.unistd cimport read, write

import os
from marshal import dumps, loads

from zorlek.sdk.harness import pipes

cdef object MARSHAL_VERSION = pipes.MARSHAL_VERSION

cdef enum:
    PIPE_BYTES = 65_536
    HEADER_BYTES = 16

# The layout of `pipes.frame`.
cdef struct Frame:
    int64_t ts
    uint32_t rows
    uint32_t news
    char body[PIPE_BYTES - HEADER_BYTES]


def ask(int requests, int replies, int64_t ts, bytes rows, news):
    cdef Frame frame
    cdef char* buffer = <char*>&frame
    cdef bytes packed = b"" if news is None else dumps(news, MARSHAL_VERSION)
    cdef Py_ssize_t size = HEADER_BYTES + len(rows) + len(packed)
    if size > PIPE_BYTES:
        pipes.write_all(requests, pipes.frame(ts, rows, news))
        return os.read(replies, PIPE_BYTES)
    frame.ts, frame.rows, frame.news = ts, len(rows), len(packed)
    memcpy(frame.body, <const char*>rows, frame.rows)
    memcpy(frame.body + frame.rows, <const char*>packed, frame.news)
    return buffer[:exchange(requests, buffer, size, replies, buffer)]


def answer_calls(int requests, int replies, call):
    cdef Frame frame
    cdef char* buffer = <char*>&frame
    cdef bytes line = b""
    cdef object ts, rows, news
    cdef Py_ssize_t size
    while size := exchange(replies, line, len(line), requests, buffer):
        if size >= HEADER_BYTES and size == HEADER_BYTES + <int64_t>frame.rows + frame.news:
            news = loads(frame.body[frame.rows : size - HEADER_BYTES]) if frame.news else None
            ts, rows = frame.ts, frame.body[: frame.rows]
        else:
            ts, rows, news = pipes.read_frame(requests, buffer[:size])
        if type(news) is str:
            return news, rows
        line = call(ts, rows, news) + b"\n"


cdef Py_ssize_t exchange(int sink, const char* data, Py_ssize_t size, int source, char* buffer):
    """Write all of `data`, then read up to PIPE_BYTES into `buffer`, and say how many came."""
    cdef Py_ssize_t sent, got = -1
    cdef bytes late
    with nogil:
        sent = write(sink, data, size)
        if sent == size:
            got = read(source, buffer, PIPE_BYTES)
    if got >= 0:
        return got
    PyErr_CheckSignals()
    pipes.write_all(sink, data[max(sent, 0) : size])
    late = os.read(source, PIPE_BYTES)
    memcpy(buffer, <const char*>late, len(late))
    return len(late)

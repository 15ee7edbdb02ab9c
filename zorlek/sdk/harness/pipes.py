"""The framing of the two pipes, chosen so that a call is one write and one read on each side.

To the bot: HEADER, the tick rows, then a marshalled value if there is one.
From the bot: one line of JSON. A line that starts with NOTICE is from the harness, not a reply.

A frame whose value is a string is a command to the harness, and not a call. SAVE is answered by a
line of `{"saved": length}` and then that many bytes.
"""

import marshal
import os
import struct
from typing import IO, Any

HEADER = struct.Struct("@qII")  # the second, then the lengths of the rows and of the value
PIPE_BYTES = 65_536
MARSHAL_VERSION = 2  # later ones keep a table of shared values, which costs more than it saves
NOTICE = b"!"
HELLO = NOTICE + b"hello\n"
SAVE, RESTORE = "save", "restore"


def frame(ts: int, rows: bytes = b"", value: Any = None) -> bytes:
    packed = b"" if value is None else marshal.dumps(value, MARSHAL_VERSION)
    return HEADER.pack(ts, len(rows), len(packed)) + rows + packed


def write_command(pipe: int, ts: int, name: str, file: IO[bytes] | None = None) -> None:
    """A frame with all of `file` in place of the rows, sent a piece at a time."""
    packed = marshal.dumps(name, MARSHAL_VERSION)
    write_all(pipe, HEADER.pack(ts, file.seek(0, os.SEEK_END) if file else 0, len(packed)))
    if file:
        file.seek(0)
        while piece := file.read(PIPE_BYTES):
            write_all(pipe, piece)
    write_all(pipe, packed)


def read_frame(pipe: int, start: bytes = b"") -> tuple[int, bytes, Any]:
    """The frame that begins with `start`, which the caller has already read."""
    data = _fill(pipe, start, HEADER.size)
    ts, rows, packed = HEADER.unpack_from(data)
    cut = HEADER.size + rows
    data = _fill(pipe, data, cut + packed)
    return ts, data[HEADER.size : cut], marshal.loads(data[cut:]) if packed else None


def write_all(pipe: int, data: bytes) -> None:
    written = os.write(pipe, data)
    while written < len(data):
        written += os.write(pipe, memoryview(data)[written:])


def _fill(pipe: int, data: bytes, size: int) -> bytes:
    if len(data) >= size:
        return data
    parts, missing = [data], size - len(data)
    while missing > 0:
        parts.append(os.read(pipe, min(missing, PIPE_BYTES)))
        if not parts[-1]:
            os._exit(0)  # the host has gone
        missing -= len(parts[-1])
    return b"".join(parts)

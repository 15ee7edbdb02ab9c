"""What a bot printed: its latest megabyte, private to its builder."""

import re
import threading

from arena.sandbox.limits import LOG_BYTES

CUT = "[Earlier output was dropped.]\n"
# Control characters, which are unsafe in a database or a terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Log:
    def __init__(self) -> None:
        self.size = 0  # all bytes ever written, so that a reader can tell when it has grown
        self._kept = bytearray()
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            self.size += len(data)
            self._kept += data
            del self._kept[: -(LOG_BYTES - len(CUT))]

    def say(self, ts: int, sentence: str) -> None:
        self.write(f"At second {ts}: {sentence}\n".encode())

    def text(self) -> str:
        with self._lock:
            start = CUT if self.size > len(self._kept) else ""
            text = self._kept.decode(errors="replace")
        return start + _CONTROLS.sub("?", text.replace("\r\n", "\n").replace("\r", "\n"))

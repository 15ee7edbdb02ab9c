"""The Python that bots run on. The rules promise 3.11, whatever Zorlek itself is installed on."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

from arena.sandbox.errors import NoSandbox
from submissions.checks.language import VERSION

DOWNLOAD_SECONDS = 600
_NAME = ".".join(map(str, VERSION))
_FIND = ("find", "--system", "--no-project", f"cpython@{_NAME}")
_INSTALL = ("install", "--no-bin", f"cpython@{_NAME}")
_DESCRIBE = (
    "import json, sys; print(json.dumps([sys._base_executable, sys.base_prefix, sys.platlibdir]))"
)


class Interpreter(NamedTuple):
    executable: str
    prefix: str
    platlibdir: str


@cache
def bot_python() -> Interpreter:
    """This one if it is 3.11. Otherwise uv finds one on the machine, or else downloads one."""
    if sys.version_info[:2] == VERSION:
        return Interpreter(sys._base_executable, sys.base_prefix, sys.platlibdir)  # type: ignore[attr-defined]
    try:
        return Interpreter(*json.loads(_output(_found_by_uv(), "-I", "-S", "-c", _DESCRIBE)))
    except (OSError, subprocess.SubprocessError) as error:
        raise NoSandbox(
            f"The sandbox needs Python {_NAME}, and uv could neither find nor download it. "
            f"Put python{_NAME} on the PATH."
        ) from error


def _found_by_uv() -> str:
    uv_python = (find_uv_bin(), "python")
    try:
        return _output(*uv_python, *_FIND)
    except subprocess.CalledProcessError:
        _output(*uv_python, *_INSTALL)
        return _output(*uv_python, *_FIND)


def _output(*command: str) -> str:
    # At the root, so that the settings of whatever project we were started in do not apply.
    return subprocess.check_output(
        command, stderr=subprocess.PIPE, text=True, cwd=Path("/"), timeout=DOWNLOAD_SECONDS
    ).strip()

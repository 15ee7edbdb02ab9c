"""Running the `zorlek` command."""

import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from tempfile import TemporaryFile
from unittest import mock

import pytest

from zorlek.cli.main import main


def zorlek(*arguments, cwd=".", env=None, check=False):
    """Run it in this process, which saves a second of imports.

    It gets a process of its own when it has its own environment, or when it would load a bot
    into the process.
    """
    words = list(map(str, arguments))
    if env is not None or "--in-process" in words:
        command = [sys.executable, "-m", "zorlek", *words]
        return subprocess.run(
            command, capture_output=True, text=True, timeout=300, cwd=cwd, env=env, check=check
        )
    with (
        TemporaryFile("w+", encoding="utf-8") as out,
        TemporaryFile("w+", encoding="utf-8") as err,
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch("sys.argv", ["zorlek", *words]),
    ):
        with pytest.raises(SystemExit) as end:
            main()
        out.seek(0)
        err.seek(0)
        done = subprocess.CompletedProcess(words, end.value.code or 0, out.read(), err.read())
    if check:
        done.check_returncode()
    return done

"""Running the `zorlek` command."""

import io
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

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
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch("sys.argv", ["zorlek", *words]),
    ):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
    done = subprocess.CompletedProcess(
        words, status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()
    )
    if check:
        done.check_returncode()
    return done

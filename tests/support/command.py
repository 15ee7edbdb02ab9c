"""Running the `zorlek` command."""

import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from tempfile import TemporaryFile
from unittest import mock

import pytest

from zorlek.cli.main import main


def zorlek(*arguments, cwd=".", check=False, **process_options):
    """Run it in this process, which saves a second of imports.

    It gets a process of its own if given options for one, such as `env`, or if it would load a
    bot into the process.
    """
    words = list(map(str, arguments))
    if process_options or "--in-process" in words:
        command = [sys.executable, "-m", "zorlek", *words]
        options = {"capture_output": True, "text": True, "timeout": 300} | process_options
        return subprocess.run(command, cwd=cwd, check=check, **options)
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

"""Running the `zorlek` command."""

import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from tempfile import TemporaryFile
from unittest import mock

import pytest
from typer.testing import CliRunner

from zorlek.cli.main import main
from zorlek.cli.verify import app


def zorlek(*arguments, cwd=".", check=False, **variables):
    """Run it in this process, which saves a second of imports, with more environment variables."""
    words = list(map(str, arguments))
    with (
        TemporaryFile("w+", encoding="utf-8") as out,
        TemporaryFile("w+", encoding="utf-8") as err,
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch("sys.argv", ["zorlek", *words]),
        # A command that sets Django up again would leave the log writing to `err`, once closed.
        mock.patch("django.utils.log.configure_logging"),
        # Without a hash seed, `backtest --in-process` would replace this process to set one.
        mock.patch.dict(os.environ, variables, PYTHONHASHSEED="0"),
    ):
        with pytest.raises(SystemExit) as end:
            main()
        out.seek(0)
        err.seek(0)
        done = subprocess.CompletedProcess(words, end.value.code or 0, out.read(), err.read())
    if check:
        done.check_returncode()
    return done


def zorlek_process(*arguments, **options):
    """Run it in a process of its own, where what Python or Django reads at its start matters."""
    command = [sys.executable, "-m", "zorlek", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def verify(*arguments):
    """The report of `zorlek verify`."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["verified"] else 1)
    return report

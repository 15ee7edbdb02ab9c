"""Backtests and sweeps for scripts and notebooks. It needs no server and no Django settings."""

from submissions.checks.problems import Rejected
from zorlek.lib.errors import InputError
from zorlek.research.export import package
from zorlek.research.library import backtest, sweep
from zorlek.research.results import Result, Sweep
from zorlek.research.tapes import read_tape

__all__ = [
    "InputError",
    "Rejected",
    "Result",
    "Sweep",
    "backtest",
    "package",
    "read_tape",
    "sweep",
]

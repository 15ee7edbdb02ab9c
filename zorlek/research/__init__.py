"""Backtests and sweeps for scripts and notebooks. It needs no server and no Django settings."""

from submissions.checks.problems import Rejected
from zorlek.lib.errors import InputError
from zorlek.research.backtests.tapes import read_tape
from zorlek.research.datasets import dataset
from zorlek.research.library import backtest, sweep
from zorlek.research.packaging.export import package
from zorlek.research.results import Result, Sweep

__all__ = [
    "InputError",
    "Rejected",
    "Result",
    "Sweep",
    "backtest",
    "dataset",
    "package",
    "read_tape",
    "sweep",
]

"""A quick bot with parameters, and small tapes for it."""

import linecache
import sys
from types import ModuleType

from arena.tape.files import write_tape
from arena.tape.memory import tape_of
from seasons.rules import DAY, HOUR

START = 1_767_225_600
SOURCE = """\
import os
from zorlek.sdk import Order


class Holder:
    tick_interval = 6 * 3600
    size = 1000
    outcome = "yes"
    fault = ""

    def on_tick(self, state):
        if self.fault == "exit":
            os._exit(1)
        assert not self.fault
        print("cash", state.cash)
        state.plot("m/mid", state.ticks["m"].mid)
        held = state.position("m")
        if not held.yes + held.no:
            return [Order.buy("m", self.size, outcome=self.outcome, key="=first")]
"""


def write_files(folder, cents):
    """A bot, and a tape whose one market has each of these mids for a day, from an hour in."""
    rows = [
        {"ts": START + day * DAY + HOUR * bool(day), "market_id": "m"}
        | {"bid": (mid - 1) / 100, "ask": (mid + 1) / 100}
        for day, mid in enumerate(cents)
    ]
    (folder / "holder.py").write_text(SOURCE)
    write_tape(tape_of(rows, last_ts=START + len(cents) * DAY - 1), folder / "tape.parquet")
    return folder / "holder.py", folder / "tape.parquet"


def run_cells(monkeypatch, sources):
    """Runs cells as IPython does: they are in `linecache`, and their module has no file."""
    module = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", module)
    for number, cell in enumerate(sources):
        name = f"/nowhere/cell-{number}.py"
        monkeypatch.setitem(linecache.cache, name, (0, None, cell.splitlines(True), name))
        exec(compile(cell, name, "exec"), vars(module))
    return module


RISING = range(20, 68, 2)
UP_THEN_DOWN = [*range(20, 80, 5), *range(79, 67, -1)]

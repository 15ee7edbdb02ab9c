import linecache
import sys
from types import ModuleType

import pytest

from submissions.checks.inspection import inspect
from submissions.checks.zips import pack
from tests.zorlek.research.bots import RISING, write_files
from zorlek.research import InputError, backtest, package

CELLS = [
    """\
import os.path
import numpy as np
from random import randint
from statistics import fmean as mean
from zorlek.sdk import Order, State
LOTS = [3, 5]
weights = np.array([0.5, 2.0])
tick = unused = open(os.devnull).close
def scaled(size):
    return size * float(weights.sum()) + mean(LOTS) + randint(0, 9) + len(os.path.sep)
""",
    """\
class Base:
    tick_interval = 86_400
    size = 1  # shares
    def on_tick(self, state: State):
        return [Order.buy(tick.market_id, scaled(self.size)) for tick in state.ticks.values()]
""",
    "class Fast(Base):\n    label = 'é'; bands = (1, 2)\n",
]


@pytest.fixture
def notebook(monkeypatch):
    """Runs cells as IPython does: they are in `linecache`, and their module has no file."""
    module = ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", module)
    for number, cell in enumerate(CELLS):
        name = f"/nowhere/cell-{number}.py"
        monkeypatch.setitem(linecache.cache, name, (0, None, cell.splitlines(True), name))
        exec(compile(cell, name, "exec"), vars(module))
    return module


@pytest.mark.parametrize("name", ["mine", "mine.zip"])
def test_the_package_trades_as_the_class_did(notebook, tmp_path, name):
    _, tape = write_files(tmp_path, RISING)
    params = {"size": 7, "bands": [3]}
    path = package(notebook.Fast, tmp_path / name, params)
    written = inspect(pack(path))
    assert (list(written.pins), written.warnings) == (["numpy"], ())
    assert list(written.files) == ["bot.py", "requirements.txt", "weights.pickle"]
    assert "label = 'é'; bands = (3,)\n\n    size = 7\n" in written.files["bot.py"].decode()
    ran, expected = backtest(path, tape, in_process=True), backtest(notebook.Fast, tape, params)
    assert (ran.journal_hash, len(ran.fills)) == (expected.journal_hash, len(RISING))


def test_it_replaces_its_own_work_and_nobody_elses(notebook, tmp_path):
    package(notebook.Base, tmp_path / "mine")
    path = package(notebook.Base, tmp_path / "mine", {"size": 2}) / "bot.py"
    assert "    size = 2  # shares\n" in path.read_text()
    path.write_text("# by hand")
    with pytest.raises(InputError, match="holds another bot"):
        package(notebook.Base, tmp_path / "mine")
    assert path.read_text() == "# by hand"

"""A run starts from the class as it stands, and its parameters take effect or are refused."""

import pytest

from tests.zorlek.research.bots import RISING, run_cells, write_files
from zorlek.research import InputError, backtest, sweep

HEAD = "from zorlek.sdk import Order\n"
BODY = """\
    tick_interval = 86_400
    size = 1
    def on_tick(self, state):
        return [Order.buy("m", self.size)] if self.may_trade() else []
"""
STATEFUL = {
    "helper": "import counting\nclass Bot:\n    def may_trade(self): return counting.next() <= 3\n",
    "base": "class Base:\n    seen = []\nclass Bot(Base):\n"
    "    def may_trade(self):\n        self.seen.append(1)\n        return len(self.seen) <= 3\n",
    "default": "class Bot:\n"
    "    def may_trade(self, seen=[]):\n        seen.append(1)\n        return len(seen) <= 3\n",
}
COUNTING = "count = 0\ndef next():\n    global count\n    count += 1\n    return count\n"


@pytest.mark.parametrize("place", STATEFUL)
def test_no_run_of_a_sweep_inherits_state(tmp_path, monkeypatch, place):
    (tmp_path / "counting.py").write_text(COUNTING)
    monkeypatch.syspath_prepend(tmp_path)
    bot = run_cells(monkeypatch, [HEAD + STATEFUL[place] + BODY]).Bot
    swept = sweep(bot, write_files(tmp_path, RISING[:5])[1], {"size": [1, 2, 3]}, jobs=1)
    assert [run["fills"] for run in swept.runs] == [3, 3, 3]


ENUM = """\
import enum
class Mode(enum.Enum):
    CALM = 1
    BOLD = 2
class Bot:
    mode = Mode.CALM
    def may_trade(self): return self.mode is Mode.BOLD
"""
UNDONE = """\
class Bot:
    def __init__(self, size=1):
        self.size = size
    def may_trade(self): return True
"""


@pytest.fixture(params=["class", pytest.param("file", marks=pytest.mark.sandbox)])
def run(request, tmp_path, monkeypatch):
    def backtested(source, **params):
        bot = tmp_path / "bot.py"
        bot.write_text(HEAD + source + BODY)
        if request.param == "class":
            bot = run_cells(monkeypatch, [bot.read_text()]).Bot
        return backtest(bot, write_files(tmp_path, RISING[:2])[1], params)

    return backtested


def test_an_enum_is_set_by_its_members_name(run):
    assert len(run(ENUM, mode="BOLD").fills) == 2
    with pytest.raises(InputError, match="CALM or BOLD"):
        run(ENUM, mode="WILD")


def test_a_parameter_that_init_undoes_is_refused(run):
    with pytest.raises(InputError, match="size"):
        run(UNDONE, size=5)

import pytest

from submissions.checks.inspection import inspect
from submissions.checks.zips import pack
from tests.zorlek.research.bots import RISING, run_cells, write_files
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
def cells(monkeypatch):
    return lambda *sources: run_cells(monkeypatch, sources)


@pytest.fixture
def notebook(cells):
    return cells(*CELLS)


@pytest.fixture
def tape(tmp_path):
    return write_files(tmp_path, RISING)[1]


@pytest.mark.parametrize("name", ["mine", "mine.zip"])
def test_the_package_trades_as_the_class_did(notebook, tape, tmp_path, name):
    params = {"size": 7, "bands": [3]}
    path = package(notebook.Fast, tmp_path / name, params, tape)
    written = inspect(pack(path))
    assert (list(written.pins), written.warnings) == (["numpy"], ())
    assert list(written.files) == ["bot.py", "requirements.txt", "weights.pickle"]
    assert "label = 'é'; bands = (3,)\n\n    size = 7\n" in written.files["bot.py"].decode()
    ran, expected = backtest(path, tape, in_process=True), backtest(notebook.Fast, tape, params)
    assert (ran.journal_hash, len(ran.fills)) == (expected.journal_hash, len(RISING))


def test_it_replaces_its_own_work_and_nobody_elses(notebook, tape, tmp_path):
    backtest(notebook.Base, tape)
    package(notebook.Base, tmp_path / "mine")
    path = package(notebook.Base, tmp_path / "mine", {"size": 2}) / "bot.py"
    assert "    size = 2  # shares\n" in path.read_text()
    path.write_text("# by hand")
    with pytest.raises(InputError, match="holds another bot"):
        package(notebook.Base, tmp_path / "mine")
    assert path.read_text() == "# by hand"


BUYER = """\
from zorlek.sdk import Order
SIZE = 3
def double(size):
    return 2 * size
class Bot:
    tick_interval = 86_400
    size = SIZE
    weights = (1,)
    def amount(self):
        return self.size
    def on_tick(self, state):
        return [Order.buy("m", self.amount() * sum(self.weights))]
"""


@pytest.mark.parametrize(
    ("later", "size"),
    [
        ("Bot.weights = [2, 3]", 15),
        ("import numpy as np\nBot.weights = np.array([2, 4])", 18),
        ("Bot.size = 5", 5),
        ("SIZE = 9", 3),
        ("def amount(self):\n    return 7\nBot.amount = amount", 7),
        ("class Bot(Bot):\n    def amount(self):\n        return super().amount() + 1", 4),
        (
            "class Model:\n    def __init__(self, link):\n        self.link = link\n"
            "class Bot(Bot):\n    model = Model(double)\n"
            "    def amount(self):\n        return self.model.link(self.size)",
            6,
        ),
        (
            "from IPython.core.interactiveshell import _modified_open as open\n"
            "class Bot(Bot):\n    def amount(self):\n"
            "        return len(open('/dev/null').read()) + 2",
            2,
        ),
    ],
)
def test_the_package_is_the_class_as_it_stands(cells, tape, tmp_path, later, size):
    path = package(cells(BUYER, later).Bot, tmp_path / "mine", tape=tape)
    assert set(backtest(path, tape, in_process=True).fills["size"].to_pylist()) == {size}


def test_a_parameter_has_one_meaning_in_the_class_and_in_its_package(cells, tape, tmp_path):
    source = BUYER.replace("size = SIZE", "gap = 1\n    size = 10 - gap")
    bot, params = cells(source).Bot, {"gap": 4}
    path = package(bot, tmp_path / "mine", params, tape)
    ran = backtest(path, tape, in_process=True)
    assert ran.journal_hash == backtest(bot, tape, params).journal_hash


def test_a_closure_is_refused_by_name(cells, tape, tmp_path):
    maker = """\
def make(lots):
    class Made(Bot):
        def amount(self):
            return lots
    return Made
"""
    made = cells(BUYER, maker).make(5)
    with pytest.raises(InputError, match="uses lots from the function around it"):
        package(made, tmp_path / "mine", tape=tape)


def test_a_package_that_would_trade_differently_is_not_written(cells, tape, tmp_path, monkeypatch):
    monkeypatch.setenv("LOTS", "5")
    fickle = (
        "import os\nclass Bot(Bot):\n    def amount(self): return int(os.environ.pop('LOTS', 1))"
    )
    with pytest.raises(InputError, match="would not trade as Bot does"):
        package(cells(BUYER, fickle).Bot, tmp_path / "mine", tape=tape)
    assert not (tmp_path / "mine").exists()


def test_a_class_that_lacks_its_model_is_not_written(cells, tape, tmp_path):
    unfitted = "class Bot(Bot):\n    model = None\n    def amount(self): return self.model.lots"
    with pytest.raises(InputError, match=r"disqualified on the tape.*no attribute 'lots'"):
        package(cells(BUYER, unfitted).Bot, tmp_path / "mine", tape=tape)
    assert not (tmp_path / "mine").exists()

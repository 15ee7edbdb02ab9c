"""What builders really write works the same in the sandbox and in-process."""

import pickle
import sys
import time
from datetime import datetime
from types import ModuleType

import numpy as np
import pytest

from arena.sandbox.inprocess import InProcessBot
from tests.arena.engine.playing import play as play_script
from tests.arena.engine.playing import row
from tests.arena.sandbox.playing import package_of, play, printed, sandboxed
from zorlek.sdk import Order

both = pytest.mark.parametrize("player_of", [sandboxed, InProcessBot])

CLOCKS = """
    print(datetime.now(), datetime.utcnow(), datetime.today(), date.today())
    print(datetime.now(timezone(timedelta(hours=2))).isoformat(), type(Later.now()).__name__)
    print(time.strftime("%H:%M"), time.gmtime().tm_mday, time.localtime().tm_hour, time.ctime())
    print(datetime.now().timestamp() == state.ts, time.gmtime(0).tm_year)
"""
IMPORTS = "import time\nfrom datetime import *\nimport time\nclass Later(datetime): pass"


@both
def test_every_date_is_the_tapes(player_of):
    real = vars(datetime)["now"], time.gmtime
    play(bot := player_of(package_of(CLOCKS, IMPORTS)), seconds=1)
    assert printed(bot).splitlines() == [
        "1970-01-12 13:46:40 1970-01-12 13:46:40 1970-01-12 13:46:40 1970-01-12",
        "1970-01-12T15:46:40+02:00 Later",
        "13:46 12 13 Mon Jan 12 13:46:40 1970",
        "True 1970",
    ]
    assert (vars(datetime)["now"], time.gmtime) == real


@pytest.mark.parametrize(
    "limit",
    [np.float32(0.42), np.float16(0.42), np.array(0.42, "f4"), np.float32(0.43) - np.float32(0.01)],
)
def test_a_short_float_at_the_ask_fills(limit):
    played = play_script([row(0, 0.4, 0.42)], {0: [Order.buy("m", 10, limit, ttl=0)]}, last_ts=1)
    assert [fill[3:5] for fill in played.fills] == [(10, 420_000)]


def test_a_float32_sell_and_size_lose_their_noise_too():
    size = np.float32(0.7) / np.float32(0.1) - np.float32(5e-7)
    script = {0: [Order.buy("m", size)], 1: [Order.sell("m", 7, np.float32(0.4), ttl=0)]}
    assert [fill[3] for fill in play_script([row(0)], script, last_ts=2).fills] == [7, 7]


@pytest.fixture
def saved_by_a_script(monkeypatch):
    script = ModuleType("__main__")
    exec("class Model: pass\nmodel = Model()\nmodel.weight = 3", vars(script))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "__main__", script)
        return pickle.dumps(script.model)


LOADS = "print(pickle.load(open('model.pkl', 'rb')).weight)"


@both
@pytest.mark.parametrize("top", ["class Model: pass", "import train"])
def test_a_pickle_from_main_finds_the_bots_class(player_of, top, saved_by_a_script):
    files = {"model.pkl": saved_by_a_script, "train.py": "class Model: pass"}
    play(bot := player_of(package_of(LOADS, f"import pickle\n{top}", **files)), seconds=1)
    assert printed(bot) == "3\n"


@both
def test_a_pickle_whose_class_is_missing_names_the_cure(player_of, saved_by_a_script):
    package = package_of(LOADS, "import pickle", **{"model.pkl": saved_by_a_script})
    assert "Move that class to a module of the package" in play(player_of(package)).sentence


@both
def test_log_lines_carry_the_tapes_time(player_of):
    body = "print('a', end=''); print('b\\nc'); print('d', file=sys.stderr)"
    play(bot := player_of(package_of(body, "import sys")), seconds=2)
    assert bot.log.splitlines() == [
        f"[1970-01-12 13:46:{second}] {text}" for second in (40, 41) for text in ("ab", "c", "d")
    ]


@both
def test_bars_and_plots_reach_the_bot_and_its_team_and_change_no_journal(player_of):
    order = "return [Order.buy('m', 1)]"
    body = f"""
        for bar in state.bars("m", 4, 1):
            state.plot("high", bar.high)
        state.plot("nothing", None); state.plot("nan", float("nan")); state.plot("text", "x")
        {order}
    """
    top = "from zorlek.sdk import Order"
    summary = play(bot := player_of(package_of(body, top)), seconds=6)
    assert bot.plots.series == {
        "high": {"every": 1, "ts": [1_000_004, 1_000_005], "values": [0.445, 0.445]}
    }
    assert printed(bot) == "state.plot takes a name and then a number, and ignores anything else.\n"
    assert summary == play(InProcessBot(package_of(order, top)), seconds=6)


def test_only_the_first_series_are_kept():
    play(bot := InProcessBot(package_of("for n in range(99): state.plot(n, n)")))
    assert list(bot.plots.series) == [str(n) for n in range(16)]
    assert bot.log.count("keeps the first 16 series") == 1

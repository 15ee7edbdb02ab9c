import io
import random
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ratings
from arena.sandbox.inprocess import InProcessBot
from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.arena.sandbox.playing import (
    OPENING,
    ORDER,
    START,
    both,
    package_of,
    play,
    printed,
    sandboxed,
    source_of,
)

BUY = "return [Order.buy('m', SIZE)]"
LAYOUTS = {
    "our package's name": {
        "bot.py": source_of(BUY, ORDER + "from ratings import SIZE"),
        "ratings.py": "SIZE = 5",
    },
    "our package's name, as a bare folder": {
        "bot.py": source_of(BUY, ORDER + "from arena.engine import SIZE"),
        "arena/engine.py": "SIZE = 5",
    },
    "a standard module's name": {
        "bot.py": source_of(BUY, ORDER + "from signal import SIZE"),
        "signal.py": "SIZE = 5",
    },
    "a built-in module's name": {"time.py": source_of(BUY, ORDER + "SIZE = 5")},
    "a dotted name": {"bot.v2.py": source_of(BUY, ORDER + "SIZE = 5")},
    "a src folder and a data file": {
        "src/bot.py": source_of(BUY, ORDER + "from sizes import SIZE"),
        "src/sizes.py": "import json\nSIZE = json.load(open('json/size.json'))",
        "json/size.json": "5",
    },
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_a_package_loads_alike_in_both(files):
    inside, here, _, _ = both(load(zip_files(files)))
    assert inside == here
    assert (here.lost, here.fills) == (0, 4)
    assert sys.modules["ratings"] is ratings


def test_strings_hash_alike_in_every_sandbox():
    bots = [sandboxed(package_of("print(hash('m'))")) for _ in range(2)]
    for bot in bots:
        play(bot, seconds=1)
    assert bots[0].log == bots[1].log != ""


@pytest.mark.parametrize(
    "body",
    [
        "try: state.tick_at('m', state.ts + 1)\nexcept BaseException: pass",
        "raise SystemExit",
        "raise MemoryError",
        "1 / 0",
    ],
)
def test_a_bot_ends_alike_in_both(body):
    inside, here, _, _ = both(package_of(body))
    assert inside == here
    assert here.sentence.endswith("at bot.py, line 4.")


def test_the_process_is_given_back():
    def ours():
        generators = random.getstate(), np.random.get_state()[1].tolist()
        return Path.cwd(), Path.home(), sys.stdout, [*sys.path], time.time, generators

    before, echo = ours(), io.StringIO()
    bot = InProcessBot(package_of("print(os.getcwd()); random.random()", "import os, random"), echo)
    play(bot, seconds=1)
    assert ours() == before
    assert "bot" not in sys.modules
    assert echo.getvalue() == printed(bot)
    assert not Path(printed(bot).strip()).exists()


def test_two_bots_taking_turns_keep_their_own_modules_and_draws():
    def package(name):
        body = "import own; print(own.NAME, random.random())"
        return package_of(body, "import random", **{"own.py": f"NAME = {name!r}"})

    with InProcessBot(package("a")) as a, InProcessBot(package("b")) as b:
        for bot in (a, b):
            bot.build(START, OPENING)
        for bot in (a, b, a, b):
            bot.call(START, b"", None)
    assert a.log.replace("a", "b") == b.log
    assert len(set(printed(a).splitlines())) == 2

"""Bots with every allowed library, installed from the real package index."""

from pathlib import Path

import pytest

from arena.runs.journals import journal_of
from arena.sandbox import runtimes
from submissions.checks.package import load
from submissions.checks.requirements import SUGGESTED
from submissions.checks.zips import zip_files
from submissions.models import Version
from tests.arena.runs import support
from tests.arena.runs.crashes import assert_unharmed, crash_after, events, orders
from tests.arena.sandbox.playing import ORDER, both, package_of, play, sandboxed
from zorlek.lib.errors import PlatformError

BOTS = sorted(Path(__file__).with_name("library_bots").glob("*.py"))

MODEL = """
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from zorlek.sdk import Order

class Bot:
    tick_interval = 5
    model = None

    def __init__(self):
        self.frame = pd.DataFrame({"mid": [0.5], "noise": [0.0]})

    def on_tick(self, state):
        self.frame.loc[state.ts] = state.ticks["rain"].mid, np.random.rand()
        if len(self.frame) == 8:
            self.model = Ridge().fit(self.frame[["noise"]].values, self.frame["mid"])
        if self.model:
            guess = self.model.predict([[self.frame["noise"].sum()]])[0]
            return [Order.buy("rain", 1 + int(guess * 1e6) % 9)]
"""


@pytest.fixture(scope="module")
def full_lock():
    try:
        return runtimes.resolve(SUGGESTED)
    except PlatformError as error:
        pytest.skip(f"no package index: {error}")


@pytest.mark.parametrize("path", BOTS, ids=lambda path: path.stem)
def test_a_bot_that_uses_a_library_is_left_alone(path, full_lock):
    bot = sandboxed(load(zip_files({"bot.py": path.read_text()})), lock=full_lock)
    summary = play(bot)
    assert (summary.status, summary.lost) == ("finished", 0), bot.log


def test_seeds_clock_and_home_are_alike_in_both(full_lock):
    top = ORDER + "import os, random, time, numpy\nEARLY = random.random(), time.time()"
    body = """
        assert time.time() == state.ts == time.time_ns() // 10**9
        assert os.getcwd() == os.path.expanduser("~") == os.path.dirname(__file__)
        print(EARLY, random.random(), numpy.random.rand(), state.rng.random())
    """
    assert runtimes.runtime(full_lock).is_dir()
    inside, here, log_inside, log_here = both(package_of(body, top), full_lock)
    assert inside == here
    assert here.lost == 0
    assert log_inside == log_here


def test_a_dataframe_and_a_fitted_model_come_back(db, settings, full_lock):
    settings.CHECKPOINT_EVERY_S = 0
    [run] = support.going_live(MODEL)
    Version.objects.update(lock=full_lock)
    crash_after(run, settings, 101, then=0)
    support.play(run)
    assert (events(run), len(orders(journal_of(run)))) == ([("restored", 101)], 54)
    run.version.refresh_from_db()
    assert_unharmed(run)

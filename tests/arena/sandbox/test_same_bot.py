"""A restored bot is held to one that was never interrupted, over many later calls."""

import random
import sysconfig
from pathlib import Path

import pytest

from arena.engine.calls.replies import Failed
from arena.sandbox import runtimes
from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.arena.sandbox.object_graphs import NUMERIC, PLAIN, bot_of
from tests.arena.sandbox.playing import OPENING, START, package_of, printed, sandboxed, saved

CALLS = 30


@pytest.fixture
def libraries(monkeypatch):
    """The tests' own numpy, pandas and pydantic, so that nothing is downloaded."""
    monkeypatch.setattr(runtimes, "runtime", lambda lock: Path(sysconfig.get_path("purelib")))
    return {"requirements.txt": "numpy==2.2.6\npandas==2.2.3\npydantic==2.11.7\n"}


def output(package, restores=()):
    with sandboxed(package) as bot:
        assert bot.build(START, OPENING) == b'{"ready":1}', bot.log
        for call in range(CALLS):
            if call in restores:
                bot.restore(START + call, OPENING, saved(bot))
            assert bot.call(START + call, b"", None) == b"", bot.log
        return printed(bot).splitlines()


def assert_same_bot(parts, seed, files):
    package = load(zip_files({"bot.py": bot_of(parts, seed), **files}))
    rng = random.Random(seed)
    restores = rng.randrange(3, 6), rng.randrange(6, 15)
    calm = output(package)
    assert len(calm) >= CALLS * len(parts)
    assert output(package, restores) == calm


@pytest.mark.parametrize("seed", range(4))
def test_a_graph_of_plain_objects_is_restored_as_it_was(seed):
    assert_same_bot(PLAIN, seed, {})


def test_a_graph_with_arrays_and_frames_is_restored_as_it_was(libraries):
    assert_same_bot(PLAIN | NUMERIC, 0, libraries)


def refusal(top, body="pass", **files):
    with sandboxed(package_of(body, top, **files)) as bot:
        bot.build(START, OPENING)
        assert bot.call(START, b"", None) == b"", bot.log
        with pytest.raises(Failed) as failure:
            saved(bot)
    return str(failure.value)


@pytest.mark.parametrize(
    ("top", "sentence"),
    [
        ("import weakref\nclass A: pass\na = A()\nlink = weakref.proxy(a)", "bot.link cannot be"),
        ("import math\nmath.rows = (n for n in ())", "math.rows cannot be saved"),
        ("import functools\n@functools.cache\ndef f(): yield\nf()", "bot.f cannot be saved"),
        ("import enum\nclass E(enum.Enum): A = 1\nE.A.rows = (n for n in ())", "cannot be saved"),
        ("import threading as t\nt.Thread(None, t.Event().wait, 'feed').start()", "thread 'feed'"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name_before_it_is_used(top, sentence):
    assert sentence in refusal(top)


def test_a_sentinel_that_a_pydantic_model_holds_is_refused(libraries):
    top = "import pydantic\nUNSET = object()\nclass Plan(pydantic.BaseModel): size: object = UNSET"
    assert refusal(top, **libraries) == "bot.UNSET cannot be saved, as Plan holds it too."

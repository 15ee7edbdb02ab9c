"""A plain folder stands in for the kernel's files, so these show only what is written and read."""

import os
import signal

import pytest

from arena.engine.calls.player import Killed
from arena.sandbox import cgroups
from arena.sandbox.limits import MB
from tests.arena.sandbox.playing import OPENING, START, package_of, sandboxed, saved
from zorlek.lib.errors import PlatformError


@pytest.fixture
def parent(tmp_path, monkeypatch):
    (tmp_path / "cgroup.controllers").write_text("cpu memory pids\n")
    monkeypatch.setenv(cgroups.VARIABLE, str(tmp_path))
    return tmp_path


def test_each_bot_gets_a_cgroup_whose_limit_follows_its_cap(parent):
    abandoned = parent / "bot-99999999"
    abandoned.mkdir()
    with sandboxed(package_of("pass"), replay=True) as bot:
        bot.build(START, OPENING)
        own = parent / f"bot-{bot.pid}"
        assert (own / "cgroup.procs").read_text() == str(bot.pid)
        assert (own / "memory.max").read_text() == str((1024 + 128) * MB)
        bot.end_replay()
        saved(bot)
        assert (own / "memory.max").read_text() == str((512 + 128) * MB)
    assert (parent / "cgroup.subtree_control").read_text() == "+memory"
    assert not abandoned.exists()
    assert str(parent) in cgroups.describe()


@pytest.mark.parametrize(("at_limit", "error"), [(1, Killed), (0, PlatformError)])
def test_only_a_kill_at_the_bots_own_limit_is_its_fault(parent, at_limit, error):
    with sandboxed(package_of("pass")) as bot:
        bot.build(START, OPENING)
        (parent / f"bot-{bot.pid}/memory.events").write_text(f"max 9\noom {at_limit}\noom_kill 1\n")
        os.kill(bot.pid, signal.SIGKILL)
        with pytest.raises(error, match="memory"):
            bot.call(START, b"", None)


@pytest.mark.parametrize(
    ("controllers", "said"), [("cpu", "lacks the memory"), (None, "not a cgroup")]
)
def test_a_wrong_cgroup_stops_bots_from_starting_and_says_why(parent, controllers, said):
    file = parent / "cgroup.controllers"
    file.write_text(controllers) if controllers else file.unlink()
    with sandboxed(package_of("pass")) as bot, pytest.raises(PlatformError, match=said):
        bot.build(START, OPENING)


def test_without_one_doctor_says_that_memory_is_sampled(monkeypatch):
    monkeypatch.delenv(cgroups.VARIABLE, raising=False)
    assert "sampled" in cgroups.describe()

"""The plain install: what it may import, and what it does on a machine that lacks things."""

import json
import os
import re
import shlex
import sys
import tomllib
from importlib import metadata

import grimp
import pytest
import typer
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.sandbox import interpreter
from arena.sandbox.errors import NoSandbox
from arena.sandbox.selftest import why_no_sandbox
from tests.support.command import zorlek, zorlek_process
from tests.support.once import ROOT
from zorlek.cli import main

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OURS = PROJECT["tool"]["importlinter"]["root_packages"]
# Builders import these, or the commands load them by name.
LIBRARIES = (
    *("zorlek.research", "zorlek.testing", "zorlek.chain", "zorlek.sdk"),
    *("arena.bundle", "arena.feeds.polymarket"),
    "zorlek.reports",
)


def test_the_kit_imports_only_what_a_plain_install_has():
    graph = grimp.build_graph(*OURS, include_external_packages=True, cache_dir=None)
    roots = [*LIBRARIES, *(f"zorlek.cli.{name}" for name in ("main", *main.COMMANDS))]
    kit = {module for root in roots for module in graph.find_matching_modules(f"{root}.**")}
    kit |= set(roots)
    kit |= {module for each in kit for module in graph.find_upstream_modules(each)}
    outside = {name for name in kit if name.split(".")[0] not in {*OURS, *sys.stdlib_module_names}}
    plain = {Requirement(line).name for line in PROJECT["project"]["dependencies"]}
    providers = metadata.packages_distributions()
    assert "pyarrow" in outside
    assert not {
        name for name in outside if plain.isdisjoint(map(canonicalize_name, providers[name]))
    }
    assert not [name for name in kit if re.search(r"\.(models|settings|site)\b", name)]


def test_a_server_command_says_which_extra_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "django_q", None)
    done = zorlek("demo")
    assert (done.returncode, "[server]" in done.stderr) == (2, True)
    assert "[server]" in zorlek("--help").stdout


@pytest.fixture
def no_sandbox(tmp_path):
    zorlek("new", "mine", cwd=tmp_path, check=True)
    why_no_sandbox.cache_clear()
    yield lambda *words: zorlek(*words, "--tape=sample", "--json", cwd=tmp_path, PATH="")
    why_no_sandbox.cache_clear()


def test_with_no_sandbox_your_own_bot_runs_in_process_with_a_note(no_sandbox):
    result = json.loads(no_sandbox("backtest", "mine", "--versus=dip").stdout)
    assert (result["status"], result["calls"] > 0) == ("ok", True)
    assert re.search("needs bubblewrap.* runs in this process", result["warnings"][0])


def test_with_no_sandbox_check_says_how_far_it_got_and_what_to_do(no_sandbox, tmp_path):
    done = zorlek_process("check", "mine", cwd=tmp_path, env=os.environ | {"PATH": ""})
    assert done.returncode == 2
    assert re.search("passed the checks.*needs bubblewrap.*zorlek backtest", done.stderr)


def test_with_no_sandbox_someone_elses_bot_does_not_run(no_sandbox):
    done = no_sandbox("backtest", "mine", "--against", "./mine")
    assert (done.returncode, "If you trust" in done.stderr) == (2, True)


def test_on_a_later_python_uv_finds_the_bots_own(monkeypatch):
    here = interpreter.bot_python()
    monkeypatch.setattr(interpreter.sys, "version_info", (3, 13, 0))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PATH", f"{here.prefix}/bin")
    assert interpreter.bot_python.__wrapped__().prefix == here.prefix
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("UV_NO_MANAGED_PYTHON", "1")
    with pytest.raises(NoSandbox, match=r"needs Python 3\.11"):
        interpreter.bot_python.__wrapped__()


def commands(group, words=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield (*words, name), command


def test_every_command_gives_a_mistake_as_json():
    everything = typer.main.get_command(main.build(main.COMMANDS + main.SERVER_COMMANDS))
    for words, _ in commands(everything):
        done = zorlek(*words, "--json", "--no-such-option")
        assert (done.returncode, json.loads(done.stdout)["status"]) == (2, "error"), words


def test_the_guide_for_assistants_names_real_options_and_replaces_no_other(tmp_path):
    zorlek("new", "mine", cwd=tmp_path, check=True)
    known = dict(commands(typer.main.get_command(main.build(main.COMMANDS))))
    lines = re.findall(r"^zorlek (.+)", (tmp_path / "mine/AGENTS.md").read_text(), re.MULTILINE)
    assert lines
    for name, *words in (shlex.split(line, comments=True) for line in lines):
        options = {each for option in known[name,].params for each in option.opts}
        assert {word for word in words if word.startswith("--")} <= options
    (tmp_path / "AGENTS.md").write_text("Ours.")
    zorlek("new", ".", cwd=tmp_path, check=True)
    assert (tmp_path / "AGENTS.md").read_text() == "Ours."

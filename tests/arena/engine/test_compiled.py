import os
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.machinery import ExtensionFileLoader

import pytest

from tests.arena.engine.fingerprints import fingerprints
from tests.support.markers import when_compiled
from tests.support.once import ROOT
from zorlek.sdk import compiled

# What engine 1 gives. Stored journals replay only while this holds.
ENGINE_1 = "aa623e04bfdfae35e25a168314716ad10085a674b2682dd656292b761258ea65"


@when_compiled
@pytest.mark.parametrize("package", compiled.PACKAGES)
def test_the_compiled_modules_are_the_ones_in_use(package):
    files = compiled.cython_files(ROOT / package.replace(".", "/"))
    modules = [import_module(compiled.module_name(ROOT, file)) for file in files]
    assert {type(module.__loader__) for module in modules} == {ExtensionFileLoader}


@when_compiled
def test_an_edited_module_is_not_hidden_by_its_old_compiled_copy(tmp_path):
    package = shutil.copytree(ROOT / "arena/engine", tmp_path / "engine")
    before, after = [str(package)], [str(package)]
    compiled.prefer_compiled(before)
    with (package / "trading/broker.py").open("a") as source:
        source.write("MAX_OPEN = 5\n")
    compiled.prefer_compiled(after)
    assert (len(before), after) == (2, [str(package)])


def test_compiled_or_not_the_engine_gives_the_same_journals_states_and_ledgers():
    command = [sys.executable, "-m", "tests.arena.engine.fingerprints"]
    environment = os.environ | {"ZORLEK_PURE_PYTHON": "1"}
    pure = subprocess.check_output(command, cwd=ROOT, env=environment, text=True).split()
    assert pure == fingerprints()
    assert pure[0] == ENGINE_1

import os
import shutil
import subprocess
import sys
import zipfile

from tests.support.deployment import environment_for
from tests.support.once import ROOT, migrations_in
from zorlek.sdk import compiled

PAGES = """
import arena.engine.trading.broker, django
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("prepare")
for path in ("/", "/docs/sdk/", "/static/css/theme.css"):
    print(Client(headers={"host": "127.0.0.1"}).get(path).status_code)
print(arena.engine.trading.broker.__file__)
"""


def install(checkout, folder, **environment):
    """Build a wheel and unpack it in `folder`. Returns its name and its compiled files."""
    build = [sys.executable, "-m", "uv", "build", "-q", "--wheel", "--out-dir", folder, checkout]
    subprocess.run(build, check=True, env=os.environ | environment)
    (path,) = folder.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        wheel.extractall(folder)
    return path.name, list(folder.rglob("*.so"))


def test_without_a_compiler_the_wheel_is_plain_python(tmp_path):
    generated = shutil.ignore_patterns(".*", "tests", "var", compiled.FOLDER)
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", ignore=generated)
    name, binaries = install(checkout, tmp_path / "installed", CC="false")
    assert (name.endswith("-py3-none-any.whl"), binaries) == (True, [])
    assert (tmp_path / "installed/arena/engine/trading/broker.py").exists()


def test_the_wheel_works_outside_the_checkout(tmp_path, migrated_sqlite):
    name, binaries = install(ROOT, tmp_path / "installed")
    assert migrations_in(tmp_path / "installed") == migrations_in(ROOT) != []
    (tmp_path / "data").mkdir()
    shutil.copy(migrated_sqlite, tmp_path / "data/zorlek.sqlite3")
    assert bool(binaries) == ("-cp311-linux_" in name) == compiled.wanted()
    environment = environment_for(
        tmp_path / "data",
        PYTHONPATH=str(tmp_path / "installed"),
        DJANGO_SETTINGS_MODULE="zorlek.settings",
    )

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    python("-m", "zorlek", "new", "mine")
    printed = python("-m", "zorlek", "backtest", "mine", "--tape=sample", "--report=report.html")
    assert "Win rate" in printed
    assert "Resolved Markets" in printed
    assert "uPlot" in (tmp_path / "report.html").read_text()
    *statuses, place = python("-c", PAGES).splitlines()
    assert statuses == ["200"] * 3
    assert place.startswith(f"{tmp_path}{os.sep}")
    assert place.endswith(".so") == compiled.wanted()

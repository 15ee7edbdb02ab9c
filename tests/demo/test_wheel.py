import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.deployment import environment_for

ROOT = Path(__file__).resolve().parents[2]
PAGES = """
import django, zorlek
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("prepare")
for path in ("/", "/docs/sdk/", "/static/css/theme.css"):
    print(Client(headers={"host": "127.0.0.1"}).get(path).status_code)
print(zorlek.__file__)
"""


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "uv", "build", "-q", "--wheel", "--out-dir", tmp_path, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    environment = environment_for(
        tmp_path / "data",
        PYTHONPATH=str(tmp_path / "installed"),
        DJANGO_SETTINGS_MODULE="zorlek.settings",
    )

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    python("-m", "zorlek", "new", "mine")
    assert "Win rate" in python("-m", "zorlek", "backtest", "mine", "--report", "report.html")
    assert "uPlot" in (tmp_path / "report.html").read_text()
    *statuses, place = python("-c", PAGES).splitlines()
    assert statuses == ["200"] * 3
    assert place.startswith(f"{tmp_path}{os.sep}")

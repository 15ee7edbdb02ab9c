"""A site that f563b02 backed up in mid-season is restored, upgraded by `serve`, and carries on."""

import hashlib
import io
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

MANAGE = Path(__file__).parents[2] / "manage.py"
FILES = Path(__file__).parent / "f563b02"
EXPECTED = json.loads((FILES / "expected.json").read_text())
FINISHED_RUN, DESK_RUN, LIVE_RUN, QUEUED_RUN, RUN_OF_QUEUED_UPLOAD = 1, 2, 4, 5, 6
PATIENCE = 240


class Site:
    def __init__(self, process, client, database, output):
        self.process, self.client, self.database, self.output = process, client, database, output
        self.tasks = {}  # django-q2 keeps only a few results of each function, so they are gathered

    def query(self, sql):
        with closing(sqlite3.connect(self.database, timeout=30)) as connection:
            return connection.execute(sql).fetchall()

    def wait_for(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while True:
            results = self.query("SELECT id, func, success FROM django_q_task")
            self.tasks |= {task: (func, bool(success)) for task, func, success in results}
            if condition():
                return
            alive = self.process.poll() is None and time.monotonic() < deadline
            assert alive, f"Gave up waiting for {what}.\n{self.output.read_text()}"
            time.sleep(0.25)

    def download(self, path, target):
        self.wait_for(lambda: self.client.get(path).status_code == 200, path)
        target.write_bytes(self.client.get(path).content)
        return target


def replace_trader(data):
    """The stored one unpacks a Market, which stops an upgrade. This one gives the same orders."""
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        archive.write(FILES / "bots" / "trader.py", "trader.py")
    name = f"packages/{hashlib.sha256(package.getvalue()).hexdigest()}.zip"
    (data / "store" / name).write_bytes(package.getvalue())
    update = "UPDATE submissions_version SET package = ? WHERE sha256 = ?"
    with closing(sqlite3.connect(data / "zorlek.sqlite3")) as database, database:
        database.execute(update, [name, EXPECTED["tournament"]["package_sha256"]])


@pytest.fixture(scope="module")
def site(released_environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    workers = {f"ZORLEK_{name}_WORKERS": "1" for name in ("SHORT", "TRIALS", "LONG")}
    environment = released_environment | workers
    shutil.unpack_archive(FILES / "backup.zip", folder / "backup")
    restore = [sys.executable, MANAGE, "restore", folder / "backup"]
    subprocess.run(restore, env=environment, check=True, timeout=PATIENCE)
    replace_trader(Path(environment["ZORLEK_DATA_DIR"]))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    serve, output = [sys.executable, "-m", "zorlek", "serve", "--bind", address], folder / "output"
    with (
        output.open("w") as log,
        subprocess.Popen(serve, env=environment, stdout=log, stderr=log) as process,
        httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as client,
    ):
        try:
            database = Path(environment["ZORLEK_DATA_DIR"], "zorlek.sqlite3")
            site = Site(process, client, database, output)
            site.wait_for(lambda: "is running" in output.read_text(), "zorlek serve")
            yield site
        finally:
            process.terminate()


def test_every_task_that_was_queued_runs(site):
    queued = EXPECTED["queued_tasks"]
    site.wait_for(lambda: queued.keys() <= site.tasks.keys(), "the queued tasks")
    assert [func for task, func in queued.items() if not site.tasks[task][1]] == []


def test_every_stored_schedule_runs(site):
    def latest_tasks():
        return dict(site.query("SELECT name, task FROM django_q_schedule"))

    def all_ran():
        return set(latest_tasks().values()) <= site.tasks.keys() - EXPECTED["queued_tasks"].keys()

    site.wait_for(all_ran, "a turn of every schedule")
    assert {"Clear sessions"} < latest_tasks().keys(), "the maintainer's own, and Zorlek's"
    assert [func for func, success in site.tasks.values() if not success] == []


def test_the_live_run_goes_on_to_the_end_that_the_release_gave_it(
    site, command, assert_holds, tmp_path
):
    bundle = site.download(f"/runs/{LIVE_RUN}/bundle.zip", tmp_path / "bundle.zip")
    assert_holds(command("verify", bundle, "--json"), EXPECTED["live"])


@pytest.mark.parametrize(("run", "name"), [(FINISHED_RUN, "tournament"), (DESK_RUN, "desk")])
def test_a_finished_runs_bundle_agrees_with_the_hashes_saved_then(
    site, command, assert_holds, tmp_path, run, name
):
    bundle = site.download(f"/runs/{run}/bundle.zip", tmp_path / "bundle.zip")
    report = command("verify", bundle, "--hashes", FILES / f"{name}-hashes.json", "--json")
    assert_holds(report, EXPECTED[name] | {"bot_rerun": False, "same_package": None})


@pytest.mark.parametrize("run", [QUEUED_RUN, RUN_OF_QUEUED_UPLOAD])
def test_a_bot_that_was_waiting_runs_like_its_finished_twin(site, command, tmp_path, run):
    bundle = site.download(f"/runs/{run}/bundle.zip", tmp_path / "bundle.zip")
    report, twin = command("verify", bundle, "--json"), EXPECTED["tournament"]
    assert (report["fills"], report["equity"]) == (twin["fills"], twin["equity"])


def test_its_pages_open(site):
    pages = {
        "/": "Practice",
        "/seasons/practice/composite/": "Finished",
        "/seasons/desk/matches/": "Rival Seller",
        "/seasons/live/": "Live",
        "/seasons/live/methodology/": "taker_fee",
        "/bots/seller/": "Seller",
        f"/runs/{FINISHED_RUN}/": "Finished",
        f"/runs/{LIVE_RUN}/": "Part Way",
        "/api/v1/seasons/desk": "0.01",
    }
    for path, words in pages.items():
        page = site.client.get(path, follow_redirects=True)
        assert (path, page.status_code, words in page.text) == (path, 200, True)


def test_a_builder_signs_in_with_the_old_password(site):
    site.client.get("/accounts/login/")
    form = {"login": "finished", "password": "released-f563b02"}
    form["csrfmiddlewaretoken"] = site.client.cookies["csrftoken"]
    assert site.client.post("/accounts/login/", data=form).status_code == 302
    assert "Finished" in site.client.get("/dashboard/").text

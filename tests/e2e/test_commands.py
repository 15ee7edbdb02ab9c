"""Commands whose own process is the point: its settings, its streams and its signals."""

import json
import os
import signal
import subprocess
import sys

import pytest

from arena.feeds.polymarket.captures import read_capture
from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from tests.support.command import zorlek, zorlek_process
from tests.support.deployment import environment_for
from tests.support.markers import when_compiled
from tests.support.postgres import free_port
from tests.support.tapes import rows_of
from tests.support.waiting import wait_for


def test_doctor_says_where_it_found_no_deployment(tmp_path):
    done = zorlek_process("doctor", env=environment_for(tmp_path, COLUMNS="300"))
    assert done.returncode == 1
    assert f"No deployment is in SQLite, {tmp_path}" in done.stdout
    assert "The self-test passed." in done.stdout


def test_doctor_reports_a_database_that_is_down_without_its_password(tmp_path):
    url = f"postgres://zorlek:hunter2@127.0.0.1:{free_port()}/zorlek"
    done = zorlek_process("doctor", "--json", env=environment_for(tmp_path, DATABASE_URL=url))
    found = json.loads(done.stdout)
    assert (done.returncode, found["status"]) == (1, "fault")
    assert found["checks"][0]["summary"] == "It is not answering."
    assert "hunter2" not in done.stdout + done.stderr


def test_an_https_address_is_all_that_the_deployment_checks_need(tmp_path):
    command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level", "WARNING"]
    environment = environment_for(tmp_path, ZORLEK_SITE_URL="https://zorlek.example.org")
    done = subprocess.run(
        [*command, "--settings", "zorlek.settings"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@when_compiled
@pytest.mark.parametrize(("pure", "state"), [("", "compiled"), ("1", "not compiled")])
def test_the_command_says_whether_the_engine_is_compiled(pure, state, tmp_path):
    environment = environment_for(tmp_path, ZORLEK_PURE_PYTHON=pure, COLUMNS="300")
    assert zorlek_process("--version", env=environment).stdout.endswith(f" (engine {state})\n")
    assert f"It is {state}" in zorlek_process("doctor", env=environment).stdout


def test_a_name_outside_the_pipes_encoding_is_still_printed(tmp_path):
    (tmp_path / "m.csv").write_text("date,a,b,score_a\n2026-01-01,Łucja,Bo,1\n", "utf-8")
    done = zorlek_process(
        "rate", tmp_path / "m.csv", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, done.stderr, "ucja" in done.stdout) == (0, "", True)


def test_pytest_runs_a_starters_tests_from_outside_its_folder(tmp_path):
    zorlek("new", "mybot", cwd=tmp_path, check=True)
    command = [sys.executable, "-m", "pytest", "mybot"]
    only_pytest = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=only_pytest, capture_output=True, text=True)
    assert "2 passed" in done.stdout


def test_recording_stops_on_ctrl_c_and_keeps_the_tape_and_its_frames(venue, tmp_path):
    venue.add("rain", bid=0.40, ask=0.42)
    venue.add("quiet", bid=0.70, ask=0.71, volume1wk=1)
    options = ["--out", "tape.parquet", "--frames", "frames.gz", "--markets", "1"]
    command = [sys.executable, "-m", "zorlek", "tape", "record", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | venue.environment) as process:
        try:
            wait_for(lambda: [path for path, _ in venue.requests].count("/books") >= 2, "checks")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    tape = open_tape(tmp_path / "tape.parquet")
    assert rows_of(tape)[0][1:5] == ("rain", 0.41, 0.40, 0.42)
    assert tape_hash(read_capture(tmp_path / "frames.gz")[0]) == tape_hash(tape)

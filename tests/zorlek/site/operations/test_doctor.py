import json
import subprocess
import sys

from tests.support.command import zorlek_process
from tests.support.deployment import environment_for
from tests.support.postgres import free_port
from tests.support.rows import make_user
from zorlek.site.operations.doctor import examine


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


def test_doctor_lists_each_check_once_and_each_run(live, settings):
    settings.SENDS_MAIL = True
    make_user("keeper", is_staff=True)
    checks, lags = examine(live.now)
    assert [check.name for check in checks if check.level != "ok"] == ["Settings"]
    assert len({check.name for check in checks}) == len(checks)
    assert [(lag.run, lag.seconds) for lag in lags] == [(live.run, 10)]


def test_an_https_address_is_all_that_the_deployment_checks_need(tmp_path):
    command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level", "WARNING"]
    environment = environment_for(tmp_path, ZORLEK_SITE_URL="https://zorlek.example.org")
    done = subprocess.run(
        [*command, "--settings", "zorlek.settings"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from django.conf import settings
from django_q.brokers.orm import ORM
from django_q.tasks import async_task

from tests.support.command import zorlek_process
from tests.support.deployment import children, deployed, descendants, environment_for, is_running
from tests.support.waiting import wait_for
from zorlek.lib.errors import InputError
from zorlek.site.supervisor import control, require_free


@pytest.mark.parametrize(
    "bind", ["8000", "localhost", ":8000", "127.0.0.1:http", "127.0.0.1:99999"]
)
def test_a_bad_address_is_named(bind):
    with pytest.raises(InputError, match="must look like"):
        require_free(bind)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="in use"):
        require_free(f"127.0.0.1:{other.getsockname()[1]}")


def test_an_unknown_program_is_one_plain_line(tmp_path):
    result = zorlek_process("serve", "--only", "web,wroker", env=environment_for(tmp_path))
    assert result.returncode == 2
    assert result.stderr.startswith("zorlek: --only takes some of web, short,")


def test_it_serves_from_nothing_reloads_without_the_host_and_stops_cleanly(tmp_path):
    with deployed(tmp_path / "data 100%") as site:
        assert site.get("/").status_code == 200
        before = wait_for(lambda: all(site.pids().values()) and site.pids(), "every program")
        control((site.folder / "control").resolve()).stopProcess("zorlek:trials")

        result = zorlek_process("serve", "--reload", env=site.environment)
        assert result.returncode == 0, result.stderr
        assert site.pids()["trials"], "a program that was down is started too"
        kept = {name for name, pid in site.pids().items() if pid == before[name]}
        assert kept == {"recorder", "host-1"}

        everyone = descendants(site.process.pid)
        site.process.send_signal(signal.SIGINT)
        assert site.process.wait(120) == 0
        wait_for(lambda: not any(map(is_running, everyone)), "every process to end")
        assert "Traceback" not in site.output


def test_a_reload_takes_the_installed_releases_command_lines(tmp_path, migrated_sqlite):
    (tmp_path / "data").mkdir()
    shutil.copy(migrated_sqlite, tmp_path / "data/zorlek.sqlite3")
    with deployed(tmp_path / "data", "--only", "web") as site:
        socket_path = (site.folder / "control").resolve()
        conf_file, supervisor = socket_path.with_name("supervisor.conf"), control(socket_path)
        option = "--config python:zorlek.site.gunicorn "
        conf_file.write_text(conf_file.read_text().replace(option, ""))  # as a release began it
        supervisor.reloadConfig()
        for step in ("stopProcessGroup", "removeProcessGroup", "addProcessGroup"):
            getattr(supervisor, step)("zorlek")

        result = zorlek_process("serve", "--reload", env=site.environment)
        assert result.stdout == "Restarted web.\n", result.stderr
        pid = wait_for(lambda: site.pids()["web"], "the site")
        wait_for(lambda: "site.gunicorn" in Path(f"/proc/{pid}/cmdline").read_text(), "its option")


def test_a_worker_stuck_in_c_code_is_killed_and_the_next_task_runs(on_postgres, tmp_path):
    started, done = tmp_path / "started", tmp_path / "done"
    # sum() over a range never returns to Python, so the worker's own alarm cannot stop it.
    stuck = f"open({str(started)!r}, 'w').close(); sum(range(10**15))"
    async_task("builtins.exec", stuck, timeout=1, broker=ORM())
    async_task("os.mkdir", str(done), broker=ORM())
    environment = environment_for(
        tmp_path / "site",
        DATABASE_URL=on_postgres,
        ZORLEK_SECRET_KEY=settings.SECRET_KEY,
        ZORLEK_SHORT_WORKERS="1",
    )
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "run_cluster"]
    with subprocess.Popen(command, env=environment) as cluster:
        try:
            wait_for(started.exists, "the stuck task")
            before = children(cluster.pid)
            wait_for(done.exists, "the task behind the stuck one")
            assert cluster.poll() is None
            assert [is_running(pid) for pid in before].count(False) == 1
        finally:
            cluster.kill()

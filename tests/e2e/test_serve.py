import pydoc
import signal
import socket

import pytest
from django_q.models import Schedule

from tests.support.command import zorlek
from tests.support.deployment import deployed, descendants, environment_for, is_running
from tests.support.rows import OPENS
from tests.support.waiting import wait_for
from zorlek.lib.errors import InputError
from zorlek.site.jobs import timetable
from zorlek.site.supervisor import CLUSTERS, require_free


@pytest.mark.parametrize("job", timetable.TIMETABLE, ids=lambda job: job.name)
def test_each_job_runs_on_an_empty_deployment(db, job):
    pydoc.locate(job.function)()
    assert job.cluster in CLUSTERS


def test_installing_the_timetable_again_keeps_its_turns_and_a_maintainers_own(db):
    Schedule.objects.create(name="Mine", func="print")
    Schedule.objects.create(name=timetable.PREFIX + "from an old release", func="gone")
    timetable.install(OPENS)
    timetable.install(OPENS.replace(year=2030))
    assert Schedule.objects.filter(next_run=OPENS).count() == len(timetable.TIMETABLE)
    assert [row.name for row in Schedule.objects.exclude(next_run=OPENS)] == ["Mine"]


def test_after_a_long_stop_each_job_is_due_once_and_now(db):
    timetable.install(OPENS)
    timetable.skip_missed_turns(later := OPENS.replace(year=2030))
    timetable.skip_missed_turns(OPENS)
    assert set(Schedule.objects.values_list("next_run", flat=True)) == {later}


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
    result = zorlek("serve", "--only", "web,wroker", env=environment_for(tmp_path))
    assert result.returncode == 2
    assert result.stderr.startswith("zorlek: --only takes some of web, short,")


def test_it_serves_from_nothing_reloads_without_the_host_and_stops_cleanly(tmp_path):
    with deployed(tmp_path / "data 100%") as site:
        assert site.get("/").status_code == 200
        before = wait_for(lambda: all(site.pids().values()) and site.pids(), "every program")

        result = zorlek("serve", "--reload", env=site.environment)
        assert result.returncode == 0, result.stderr
        kept = {name for name, pid in site.pids().items() if pid == before[name]}
        assert kept == {"recorder", "host-1"}

        everyone = descendants(site.process.pid)
        site.process.send_signal(signal.SIGINT)
        assert site.process.wait(120) == 0
        wait_for(lambda: not any(map(is_running, everyone)), "every process to end")
        assert "Traceback" not in site.output

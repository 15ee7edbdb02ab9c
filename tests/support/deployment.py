"""`zorlek serve` on real processes, with every outside service pointed at loopback."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from django_q.models import Schedule

from tests.support.nowhere import NOWHERE
from tests.support.postgres import free_port
from tests.support.waiting import wait_for
from zorlek.lib.http import http_client
from zorlek.site.supervisor import control


def environment_for(folder, **more):
    """A deployment's own settings and no others. Nothing listens where its services are."""
    ours = ("ZORLEK_", "DJANGO_", "DATABASE_URL")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | NOWHERE | {"ZORLEK_DATA_DIR": str(folder)} | more


class Deployment:
    def __init__(self, folder, arguments, environment):
        self.folder, self.environment = folder, environment
        self.address = f"127.0.0.1:{free_port()}"
        self._output = folder / "output.txt"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "zorlek", "serve", "--bind", self.address, *arguments],
                env=environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    @property
    def output(self):
        return self._output.read_text()

    def get(self, path):
        with http_client(timeout=60, trust_env=False) as client:
            return client.get(f"http://{self.address}{path}")

    def pids(self):
        """By program: web, short, trials, long, recorder, host-1 and so on. 0 while it is down."""
        processes = control((self.folder / "control").resolve()).getAllProcessInfo()
        return {process["name"]: process["pid"] for process in processes}

    def kill(self, program, pid=None):
        """SIGKILL a program, or one of its children, and wait until it has been started again."""
        before = self.pids()[program]
        assert before, f"{program} is not running"
        os.kill(pid or before, signal.SIGKILL)
        wait_for(lambda: self.pids()[program] not in (0, before), f"a new {program}")

    def wait_for(self, condition, what):
        """Poll, while the timetable's minutes pass as seconds. Needs `on_postgres`."""

        def hurried():
            Schedule.objects.filter(minutes=1).update(next_run=timezone.now())
            return condition()

        return wait_for(hurried, what)


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextmanager
def deployed(folder, *arguments, **environment):
    """It shares the test's store and secret key, and its database if DATABASE_URL is given."""
    folder.mkdir(exist_ok=True)
    shared = {"ZORLEK_STORE_DIR": settings.MEDIA_ROOT, "ZORLEK_SECRET_KEY": settings.SECRET_KEY}
    few = {f"ZORLEK_{name}_WORKERS": "2" for name in ("SHORT", "TRIALS", "LONG")}
    deployment = Deployment(
        folder, arguments, environment_for(folder, **shared | few | environment)
    )
    try:
        wait_for(
            lambda: "is running" in deployment.output or deployment.process.poll() is not None,
            "zorlek serve",
        )
        assert deployment.process.poll() is None
        yield deployment
    finally:
        deployment.process.terminate()
        deployment.process.wait(120)
        print(deployment.output)  # pytest shows it when the test fails

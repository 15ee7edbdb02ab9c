"""A real PostgreSQL server of the tests' own, for everything that involves concurrency."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import environ
import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connections

from tests.support.once import migrated_once
from tests.support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def programs_folder():
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (debian and debian[-1])
    return Path(found).resolve().parent if found else None


class Postgres:
    def __init__(self, programs, durable=False):
        self.programs = programs
        self._settings = ["-k", "", "-h", "127.0.0.1", *([] if durable else ["-F"])]
        self.port = free_port()
        self._numbers = itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="zorlek-postgres-"))
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        initdb = [programs / "initdb", "-D", "data", "-U", "zorlek", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-locale", "--no-sync"], check=True, **self._options)
        self.start()

    def url(self, name):
        return f"postgres://zorlek@127.0.0.1:{self.port}/{name}"

    def new_database(self, template="template1"):
        """The URL of a new database: empty, or with every table if `template` is "migrated"."""
        name = f"test{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def start(self):
        self._process = None
        wait_for(self._answers, "PostgreSQL to start")

    def kill(self):
        """SIGKILL the server and its children, as a crash would."""
        pid = self._process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        for victim in (pid, *map(int, children)):
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)
        self._process.wait()

    def remove(self):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self._folder)

    def _answers(self):
        # After a kill it refuses to start until the last of the old processes has gone.
        if self._process is None or self._process.poll() is not None:
            server = [self.programs / "postgres", "-D", "data", *self._settings]
            self._process = subprocess.Popen(
                [*server, "-p", str(self.port)], stderr=subprocess.DEVNULL, **self._options
            )
        with suppress(psycopg.OperationalError):
            self.execute("SELECT 1")
            return True
        return False


@contextmanager
def connected_to(url):
    """Point Django's default database at `url`, in this thread and in new ones."""
    before = connections.settings["default"], connections["default"]
    configured = connections.configure_settings({"default": environ.Env.db_url_config(url)})
    connections.settings["default"] = configured["default"]
    connections["default"] = connections.create_connection("default")
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        connections["default"].close()
        connections.settings["default"], connections["default"] = before
        ContentType.objects.clear_cache()


def at_once(*calls):
    """Start each call at the same moment on its own connection. Gives results or exceptions."""
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            connections["default"].ensure_connection()
            start.wait()
            return call()
        except Exception as error:
            return error
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@pytest.fixture(scope="session")
def postgres(django_db_blocker, pytestconfig):
    programs = programs_folder()
    if programs is None:
        pytest.skip("PostgreSQL's server is not installed")
    server = Postgres(programs)

    def migrate(path):
        with django_db_blocker.unblock(), connected_to(url := server.new_database()):
            call_command("migrate", verbosity=0)
        subprocess.run([programs / "pg_dump", "-Fc", "-f", path, url], check=True)

    try:
        dump = migrated_once(pytestconfig, "postgres", migrate)
        server.execute("CREATE DATABASE migrated")
        subprocess.run([programs / "pg_restore", "-d", server.url("migrated"), dump], check=True)
        yield server
    finally:
        server.remove()


@pytest.fixture
def on_postgres(postgres, django_db_blocker):
    """In place of `db`: the ORM really commits, to a new PostgreSQL database with this URL."""
    url = postgres.new_database("migrated")
    with django_db_blocker.unblock(), connected_to(url):
        yield url

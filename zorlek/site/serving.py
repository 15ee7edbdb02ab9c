"""Running a deployment under supervisor. This module can be imported before Django is set up."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xmlrpc.client import ServerProxy

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError
from supervisor.xmlrpc import SupervisorTransport

from zorlek.errors import InputError, PlatformError, Refused
from zorlek.site import programs
from zorlek.site.processes import die_with_parent

# Supervisor warns of these too, though they only say that it is doing as it was told.
ASKED_FOR = re.compile(r" WARN (received SIGTERM|stopped: \S+ \(terminated by SIGTERM\))")


def prepare() -> None:
    """Set Django up, migrate the database and install the timetable."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "zorlek.settings")
    django.setup()
    try:
        call_command("prepare")
    except OperationalError as error:
        raise PlatformError(f"The database cannot be used: {error}") from error


def require_free(bind: str) -> tuple[str, int]:
    """The host and port of `bind`, which nothing else may be listening on."""
    try:
        address = urlsplit(f"//{bind}")
        host, port = address.hostname, address.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"The address must look like 127.0.0.1:8000, not {bind!r}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(f"Cannot listen on {bind}: {error.strerror}.") from error
    return host, port


def serve(
    bind: str,
    *,
    only: Collection[str] = programs.PROGRAMS,
    hosts: int = 1,
    on_ready: Callable[[], None] = lambda: None,
) -> int:
    """Run the programs until SIGINT or SIGTERM. `on_ready` is called once the site answers."""
    address = require_free(bind) if "web" in only else None
    # Not under the data folder, because a socket's whole path must fit in 108 bytes.
    with tempfile.TemporaryDirectory(prefix="zorlek-serve-") as name:
        configuration = Path(name, "supervisor.conf")
        configuration.write_text(programs.configuration(only, bind, hosts))
        if set(only) & set(programs.RELOADED):
            _control_link().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _control_link().unlink(missing_ok=True)
            _control_link().symlink_to(Path(name, programs.SOCKET))
        with subprocess.Popen(
            [*programs.PYTHON, "supervisor.supervisord", "-c", configuration],
            stdin=subprocess.DEVNULL,
            # A pipe, because supervisor reopens its stdout, which a service's socket refuses.
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
            preexec_fn=lambda: die_with_parent(signal.SIGTERM),
        ) as supervisor:
            for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(stop, lambda *_: supervisor.terminate())
            threading.Thread(target=_await_site, args=(address, on_ready), daemon=True).start()
            for line in supervisor.stdout or ():
                with suppress(OSError):  # a closed terminal must not block the programs
                    if not ASKED_FOR.search(line):
                        print(line, end="", file=sys.stderr, flush=True)
        return supervisor.returncode


def control(socket_path: Path) -> Any:
    """Supervisor's own interface to a running deployment."""
    transport = SupervisorTransport(programs.LOGIN, programs.LOGIN, f"unix://{socket_path}")
    return ServerProxy("http://supervisor", transport).supervisor


def reload() -> list[str]:
    """Restart the site and the clusters on the installed code, and return their names."""
    supervisor = control(_control_link().resolve())
    try:
        running = [process["name"] for process in supervisor.getAllProcessInfo()]
    except OSError as error:
        raise Refused(f"No `zorlek serve` is running for {settings.DATA_DIR}.") from error
    names = [name for name in running if name in programs.RELOADED]
    for name in names:
        supervisor.stopProcess(f"{programs.GROUP}:{name}")
        supervisor.startProcess(f"{programs.GROUP}:{name}")
    return names


def _control_link() -> Path:
    return Path(settings.DATA_DIR, programs.SOCKET)


def _await_site(address: tuple[str, int] | None, on_ready: Callable[[], None]) -> None:
    while address:
        try:
            socket.create_connection(address, timeout=5).close()
            break
        except OSError:
            time.sleep(0.1)
    on_ready()

"""Running a deployment under supervisor. This module can be imported before Django is set up."""

import configparser
import ctypes
import io
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xmlrpc.client import Fault, ServerProxy

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError
from supervisor.xmlrpc import Faults, SupervisorTransport

from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.site.startup import set_up_django

# Routine messages that supervisor logs as warnings.
ROUTINE_WARNINGS = re.compile(r" WARN (received SIGTERM|stopped: \S+ \(terminated by SIGTERM\))")

_PR_SET_PDEATHSIG = 1

CLUSTERS = ("short", "trials", "long", "editor")
PROGRAMS = ("web", *CLUSTERS, "recorder", "host")
# Every reload restarts these. The others hold the feed's socket and the live bots.
RELOADED = ("web", *CLUSTERS)

GROUP = "zorlek"
SOCKET = "control"
CONF_FILE = "supervisor.conf"
LOGIN = "zorlek"  # supervisor warns without one; the socket's private folder is what guards it

# -P keeps the working folder off the path, where a stray ratings.py would hide ours.
PYTHON = (sys.executable, "-P", "-m")


def prepare() -> None:
    """Set Django up, migrate the database and install the timetable."""
    set_up_django()
    try:
        call_command("prepare")
    except OperationalError as error:
        raise PlatformError(f"The database cannot be used: {error}") from error
    except CommandError as error:
        raise Refused(str(error)) from error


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
    only: Collection[str] = PROGRAMS,
    hosts: int = 1,
    on_ready: Callable[[], None] = lambda: None,
) -> int:
    """Run the programs until SIGINT or SIGTERM. `on_ready` is called once the site answers."""
    address = require_free(bind) if "web" in only else None
    # Not under the data folder, because a socket's whole path must fit in 108 bytes.
    with tempfile.TemporaryDirectory(prefix="zorlek-serve-") as name:
        conf_file = Path(name, CONF_FILE)
        conf_file.write_text(configuration(only, bind, hosts))
        if set(only) & set(RELOADED):
            _control_link().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _control_link().unlink(missing_ok=True)
            _control_link().symlink_to(Path(name, SOCKET))
        with subprocess.Popen(
            [*PYTHON, "supervisor.supervisord", "-c", conf_file],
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
                    if not ROUTINE_WARNINGS.search(line):
                        print(line, end="", file=sys.stderr, flush=True)
        return supervisor.returncode


def control(socket_path: Path) -> Any:
    """Supervisor's own interface to a running deployment."""
    transport = SupervisorTransport(LOGIN, LOGIN, f"unix://{socket_path}")
    return ServerProxy("http://supervisor", transport).supervisor


def reload(upgraded_at: datetime) -> list[str]:
    """Restart the site and the clusters on the installed code, and return their names.

    A recorder or host from before the last upgrade is restarted too: it may not know the schema.
    If the installed release starts its programs in another way, all are restarted in that way.
    """
    socket_path = _control_link().resolve()
    supervisor, conf_file = control(socket_path), socket_path.with_name(CONF_FILE)
    try:
        running = supervisor.getAllProcessInfo()
    except (OSError, Fault) as error:  # a fault if it is shutting down
        raise Refused(f"No `zorlek serve` is running for {settings.DATA_DIR}.") from error
    conf_file.write_text(_regenerated_configuration(conf_file.read_text()))
    if any(supervisor.reloadConfig()[0]):
        supervisor.stopProcessGroup(GROUP)
        while _fault_of(supervisor.removeProcessGroup, GROUP) == Faults.STILL_RUNNING:
            supervisor.stopProcessGroup(GROUP)  # a program that keeps crashing came back
        supervisor.addProcessGroup(GROUP)
        return [process["name"] for process in supervisor.getAllProcessInfo()]
    names = [
        process["name"]
        for process in running
        if process["name"] in RELOADED or process["start"] < int(upgraded_at.timestamp())
    ]
    failed = []
    for name in names:  # one that keeps crashing may be down, or may just have come back
        _fault_of(supervisor.stopProcess, f"{GROUP}:{name}")
        fault = _fault_of(supervisor.startProcess, f"{GROUP}:{name}")
        if fault not in (None, Faults.ALREADY_STARTED):
            failed.append(name)
    if failed:
        raise PlatformError(f"{', '.join(failed)} did not start. See the log, and reload again.")
    return names


def _fault_of(call: Callable[[str], object], name: str) -> int | None:
    try:
        call(name)
    except Fault as fault:
        return fault.faultCode
    return None


def _regenerated_configuration(running: str) -> str:
    """This release's configuration, with the choices that the running one was started with."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(running)
    programs = parser[f"group:{GROUP}"]["programs"].split(",")
    if unknown := ", ".join(name for name in programs if name not in PROGRAMS):
        raise Refused(f"This release has no program {unknown}. Restart `zorlek serve` instead.")
    web = shlex.split(parser.get("program:web", "command", fallback="").replace("%%", "%"))
    bind = web[web.index("--bind") + 1] if web else ""
    return configuration(programs, bind, parser.getint("program:host", "numprocs", fallback=1))


def _control_link() -> Path:
    return Path(settings.DATA_DIR, SOCKET)


def _await_site(address: tuple[str, int] | None, on_ready: Callable[[], None]) -> None:
    while address:
        try:
            socket.create_connection(address, timeout=5).close()
            break
        except OSError:
            time.sleep(0.1)
    on_ready()


def die_with_parent(by: signal.Signals) -> None:
    """Have Linux signal this process when its parent ends, however that happens."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(by))


def configuration(programs: Collection[str], bind: str, hosts: int) -> str:
    """The control socket goes beside this file, and all that the programs print to stdout."""
    manage = (*PYTHON, "zorlek.site.startup")
    workers = str(min(os.cpu_count() or 2, 8))
    gunicorn = (*PYTHON, "gunicorn", "zorlek.wsgi", "--bind", bind, "--workers", workers)
    options = (
        "--config python:zorlek.site.gunicorn --threads 4 --preload --graceful-timeout 5"
        " --log-level warning --no-control-socket"
    )
    sections = {
        "web": _program(*gunicorn, *options.split()),
        **{
            name: _program(*manage, "run_cluster") | {"environment": f"Q_CLUSTER_NAME={name}"}
            for name in CLUSTERS
        },
        "recorder": _program(*manage, "record_feed"),
        "host": _program(*manage, "host_runs")
        | {"numprocs": str(hosts), "process_name": "host-%(process_num)d", "numprocs_start": "1"},
    }
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_dict(
        {
            "supervisord": {
                "nodaemon": "true",
                "loglevel": "warn",
                "logfile": os.devnull,
                "logfile_maxbytes": "0",
                "pidfile": "%(here)s/supervisor.pid",
                "childlogdir": "%(here)s",
                **({"user": "root"} if os.getuid() == 0 else {}),  # or it warns
            },
            "unix_http_server": {
                "file": f"%(here)s/{SOCKET}",
                "username": LOGIN,
                "password": LOGIN,
            },
            "rpcinterface:supervisor": {
                "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
            },
            # One group, so that they stop together and not in turn.
            f"group:{GROUP}": {"programs": ",".join(programs)},
            **{f"program:{name}": sections[name] for name in programs},
        }
    )
    text = io.StringIO()
    parser.write(text)
    return text.getvalue()


def _program(*command: str) -> dict[str, str]:
    return {
        "command": shlex.join(command).replace("%", "%%"),
        "autorestart": "true",
        "startsecs": "0",  # so that it never gives up on a program, however long an outage lasts
        "stopwaitsecs": "15",
        "killasgroup": "true",
        "redirect_stderr": "true",
        "stdout_logfile": "/dev/stdout",
        "stdout_logfile_maxbytes": "0",
    }

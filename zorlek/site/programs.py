"""The programs of a deployment, written as supervisor's configuration."""

import configparser
import io
import os
import shlex
import sys
from collections.abc import Collection

CLUSTERS = ("short", "trials", "long")
PROGRAMS = ("web", *CLUSTERS, "recorder", "host")
# A deploy restarts these. The others hold the feed's socket and the live bots.
RELOADED = ("web", *CLUSTERS)

GROUP = "zorlek"
SOCKET = "control"
LOGIN = "zorlek"  # supervisor warns without one; the socket's private folder is what guards it

# -P keeps the working folder off the path, where a stray ratings.py would hide ours.
PYTHON = (sys.executable, "-P", "-m")


def configuration(programs: Collection[str], bind: str, hosts: int) -> str:
    """The control socket goes beside this file, and all that the programs print to stdout."""
    manage = (*PYTHON, "django")
    workers = str(min(os.cpu_count() or 2, 8))
    gunicorn = (*PYTHON, "gunicorn", "zorlek.wsgi", "--bind", bind, "--workers", workers)
    options = "--threads 4 --preload --graceful-timeout 5 --log-level warning --no-control-socket"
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

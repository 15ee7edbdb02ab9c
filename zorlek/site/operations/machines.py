"""Checks of a machine's store, sandbox and disks, which must run on that machine.

Each machine leaves its findings in the shared cache, so that no page view starts a sandbox.
"""

import shutil
import socket
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.cache import cache
from django.db import Error

from arena.sandbox import cgroups
from arena.sandbox.runtimes import cache_dir
from arena.sandbox.selftest import probe
from zorlek.lib.errors import PlatformError
from zorlek.site.operations.checks import LEVELS, Check, span
from zorlek.site.operations.store_mark import require_store

GB = 10**9
LOW_BYTES, FULL_BYTES = 10 * GB, 2 * GB
FORGOTTEN_AFTER = timedelta(minutes=30)
_KEY = "machines:1"


def examine_this_machine() -> list[Check]:
    return [_store(), _sandbox(), _disk()]


def report_this_machine(now: datetime) -> None:
    checks = [tuple(check) for check in examine_this_machine()]
    cache.set(_KEY, _reports(now) | {socket.gethostname(): (now, checks)}, timeout=None)


def machine_checks(now: datetime) -> Iterator[Check]:
    """The worst that any machine has lately reported."""
    reports = [
        (Check._make(fields), machine, at)
        for machine, (at, checks) in _reports(now).items()
        for fields in checks
    ]
    for name in ("Store", "Sandbox", "Disk"):
        found = [report for report in reports if report[0].name == name]
        if not found:
            yield Check(name, "warning", "No machine has reported lately.")
            continue
        check, machine, at = max(found, key=lambda report: LEVELS.index(report[0].level))
        yield check._replace(
            summary=f"{check.summary} Checked {span((now - at).total_seconds())} ago.",
            detail=f"On {machine}. {check.detail}".strip(),
        )


def _reports(now: datetime) -> dict[str, tuple[datetime, list[tuple[str, ...]]]]:
    reports = cache.get(_KEY, {})
    return {name: report for name, report in reports.items() if now - report[0] < FORGOTTEN_AFTER}


def _store() -> Check:
    folder = Path(settings.MEDIA_ROOT)
    try:
        require_store()
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"probe")
    except PlatformError as error:
        advice = "Mount it again. If it was copied without its mark, run `django-admin mark_store`."
        return Check("Store", "fault", "It is away, so runs and uploads wait.", f"{error} {advice}")
    except OSError as error:
        return Check("Store", "fault", "It cannot be written.", f"{folder}: {error.strerror}.")
    except Error:
        return Check("Store", "warning", "Its mark cannot be checked without the database.")
    return Check("Store", "ok", "It can be written.", f"It is at {folder}.")


def _sandbox() -> Check:
    try:
        probe()
    except PlatformError as error:
        return Check("Sandbox", "fault", "The self-test failed, so no bot starts.", str(error))
    return Check("Sandbox", "ok", "The self-test passed.", cgroups.describe())


def _disk() -> Check:
    folders = (Path(settings.MEDIA_ROOT), Path(settings.DATA_DIR), cache_dir())
    free, folder = min((_free_bytes(folder), folder) for folder in folders)
    return Check(
        "Disk",
        "fault" if free < FULL_BYTES else "warning" if free < LOW_BYTES else "ok",
        f"{free / GB:,.1f} GB free.",
        f"The least room is at {folder}.",
    )


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free

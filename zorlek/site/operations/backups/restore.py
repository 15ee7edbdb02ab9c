"""Checks a snapshot, and puts it into an empty deployment."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db import connection

from zorlek.lib.errors import InputError, Refused
from zorlek.site.models import Deployment
from zorlek.site.operations.backups import databases
from zorlek.site.operations.backups.folder import (
    DATABASE,
    MANIFEST,
    SECRET_KEY,
    STORE,
    Manifest,
    copy_stored,
    is_intact,
    sha256_of,
    snapshots,
)
from zorlek.site.operations.store_mark import mark_store


def find_snapshot(path: Path) -> Path:
    """`path` is a snapshot, or a backup folder, whose latest is meant."""
    found = [path] if (path / MANIFEST).exists() else snapshots(path)
    if not found:
        raise InputError(f"There is no backup in {path}.")
    return found[-1].resolve()


def verify(snapshot: Path) -> Manifest:
    manifest = Manifest.read(snapshot)
    if sha256_of(snapshot / DATABASE) != manifest.database_sha256:
        raise InputError(f"The database in {snapshot} is damaged. Try an older snapshot.")
    store = _store_of(snapshot)
    if bad := [name for name in manifest.files if not is_intact(store / name)]:
        raise InputError(
            f"{len(bad):,} of the files in {store} are missing or damaged, such as {bad[0]}."
        )
    return manifest


def restore(snapshot: Path) -> Manifest:
    """The database goes last, so a restore that stops halfway can just be run again."""
    if connection.introspection.table_names():
        raise Refused(
            f"{connection.settings_dict['NAME']} is not empty, and a restore overwrites nothing. "
            "Set ZORLEK_DATA_DIR to a new folder, or DATABASE_URL to a new database."
        )
    manifest = verify(snapshot)
    if manifest.vendor != connection.vendor:
        raise Refused(f"This backup needs {manifest.vendor}, and not {connection.vendor}.")
    store = Path(settings.MEDIA_ROOT)
    for name in manifest.files:
        if not (is_intact(store / name) or copy_stored(name, _store_of(snapshot), store)):
            raise InputError(f"{name} left the backup during the restore.")
    if (snapshot / SECRET_KEY).exists():
        Path(settings.DATA_DIR).mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copy(snapshot / SECRET_KEY, settings.DATA_DIR)
    databases.load(snapshot / DATABASE)
    if Deployment._meta.db_table in connection.introspection.table_names():
        mark_store()
    return manifest


def _store_of(snapshot: Path) -> Path:
    return snapshot.parent.parent / STORE

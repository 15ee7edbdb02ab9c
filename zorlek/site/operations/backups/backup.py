"""Takes a snapshot while the deployment runs, and deletes old snapshots."""

import shutil
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection

from arena.runs import checkpoints
from zorlek.lib.errors import InputError, Refused
from zorlek.lib.store import flush
from zorlek.site.operations.backups.databases import consistent_snapshot
from zorlek.site.operations.backups.folder import (
    DATABASE,
    SECRET_KEY,
    SNAPSHOTS,
    STORE,
    Manifest,
    copy_stored,
    locked,
    sha256_of,
    snapshots,
)
from zorlek.site.operations.store_mark import require_store

ATTEMPTS = 5


def back_up(folder: Path, now: datetime, keep: int) -> tuple[Path, Manifest]:
    """Adds a snapshot to `folder`, and removes all but the latest `keep`."""
    if not connection.introspection.table_names():
        raise Refused(f"No deployment is in {connection.settings_dict['NAME']}.")
    require_store()
    _prepare(folder)
    snapshot = folder / SNAPSHOTS / f"{now:%Y%m%dT%H%M%SZ}"
    with locked(folder):
        if snapshot.exists():
            raise Refused(f"{snapshot} is already there.")
        draft = folder / SNAPSHOTS / ".part"
        shutil.rmtree(draft, ignore_errors=True)  # left by a backup that died
        draft.mkdir(mode=0o700)
        manifest = _capture(draft, folder / STORE)
        for file in draft.iterdir():
            flush(file)
        draft.rename(snapshot)
        flush(snapshot.parent)
        # An older snapshot may hold the last good copy of a damaged file.
        if not manifest.damaged:
            _prune(folder, keep)
    return snapshot, manifest


def _prepare(folder: Path) -> None:
    """Pruning deletes what no snapshot names, so the folder must be the backup's alone."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / SNAPSHOTS).is_dir():
        raise InputError(f"{folder} holds other files. Name a new or empty folder.")
    if Path(settings.MEDIA_ROOT).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The deployment's own store is in {folder}. Name another folder.")
    for name in (SNAPSHOTS, STORE):
        (folder / name).mkdir(mode=0o700, exist_ok=True)


def _capture(draft: Path, store: Path) -> Manifest:
    """Copy the database and its files. Start again if compaction removed a file meanwhile."""
    live = Path(settings.MEDIA_ROOT)
    missed: set[str] = set()
    for attempts_left in reversed(range(ATTEMPTS)):
        with consistent_snapshot(draft / DATABASE) as (names, save):
            # In name order, which copies the short-lived checkpoints early.
            wanted = (name for name in sorted(names) if not (store / name).exists())
            before, missed = missed, {n for n in wanted if not copy_stored(n, live, store)}
            # Runs soon delete their old checkpoints, so a missing one is not damage.
            pruned = {name for name in missed if name.startswith(f"{checkpoints.FOLDER}/")}
            names, missed = names - pruned, missed - pruned
            if missed <= before or not attempts_left:
                save()
                break
    if (key := Path(settings.DATA_DIR, SECRET_KEY)).exists():
        shutil.copy(key, draft)
    database = sha256_of(draft / DATABASE)
    manifest = Manifest(connection.vendor, database, sorted(names - missed), sorted(missed))
    manifest.write(draft)
    return manifest


def _prune(folder: Path, keep: int) -> None:
    for snapshot in snapshots(folder)[:-keep]:
        shutil.rmtree(snapshot)
    store = folder / STORE
    named = {name for snapshot in snapshots(folder) for name in Manifest.read(snapshot).files}
    for path in sorted(store.rglob("*"), reverse=True):
        if path.is_file() and path.relative_to(store).as_posix() not in named:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()

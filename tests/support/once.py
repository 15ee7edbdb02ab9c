"""Work that many tests need, done once."""

import copy
import fcntl
import functools
import hashlib
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction

from seasons.models import Season

ROOT = Path(__file__).parents[2]
PACKAGES = ("arena", "ratings", "seasons", "submissions", "zorlek")


def migrations_in(folder):
    paths = (path for name in PACKAGES for path in folder.glob(f"{name}/**/migrations/*.py"))
    return sorted(path.relative_to(folder) for path in paths)


def migrated_once(config, name, migrate):
    """The file that `migrate(path)` writes, kept in pytest's cache until a migration changes."""
    sources = [(ROOT / name).read_bytes() for name in ("requirements.txt", *migrations_in(ROOT))]
    digest = hashlib.sha256(b"".join(sources)).hexdigest()
    folder = config.cache.mkdir(name)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / digest).exists():
            for stale in set(folder.iterdir()) - {folder / "lock"}:
                stale.unlink()
            migrate(folder / "draft")
            (folder / "draft").rename(folder / digest)
    return folder / digest


def shared(build):
    """Run `build` once in each worker. Later tests get a copy of its rows, files and result.

    It must be the first thing that a test puts in the database, and the database must be SQLite.
    """
    built = {}

    @functools.wraps(build, updated=())
    def build_or_copy(*arguments):
        assert (connection.vendor, Season.objects.count(), User.objects.count()) == ("sqlite", 0, 0)
        if arguments not in built:
            before = _rows()
            result = build(*arguments)
            rows = {table: rows for table, rows in _rows().items() if rows != before[table]}
            built[arguments] = rows, _files(), copy.deepcopy(result)
            return result
        rows, files, result = built[arguments]
        _put_back(rows, files)
        return copy.deepcopy(result)

    return build_or_copy


def _rows():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return {table: cursor.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def _files():
    store = Path(settings.MEDIA_ROOT)
    files = filter(Path.is_file, store.rglob("*"))
    return {path.relative_to(store): path.read_bytes() for path in files}


def _put_back(rows, files):
    with transaction.atomic(), connection.cursor() as cursor:
        # Revisions go in last, because a locked one refuses new standings.
        for table in sorted(rows, key="ratings_revision".__eq__):
            marks = ", ".join(["%s"] * len(rows[table][0]))
            cursor.executemany(f"REPLACE INTO {table} VALUES ({marks})", rows[table])
    for name, content in files.items():
        path = Path(settings.MEDIA_ROOT, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

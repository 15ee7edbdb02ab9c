"""Dumps a consistent snapshot of the database, and loads one."""

import os
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection, transaction
from django.db.models import CharField

from arena.models import SpentFile
from zorlek.lib.errors import PlatformError

# By convention, a text column with one of these names holds a name in the store.
FILE_COLUMNS = ("file", "package")


@contextmanager
def consistent_snapshot(target: Path) -> Iterator[tuple[set[str], Callable[[], None]]]:
    """The stored files that the database names now, and a function that saves that same state."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(target)) as copy:
            connection.connection.backup(copy)
            yield _named_files(copy.cursor()), lambda: None
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT pg_export_snapshot()")
        options = ("--format=custom", f"--snapshot={cursor.fetchone()[0]}", f"--file={target}")
        yield _named_files(cursor), partial(_run, "pg_dump", *options)


def load(source: Path) -> None:
    """Load a dump into an empty database, completely or not at all."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            copy.backup(connection.connection)
    else:
        _run("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", str(source))


def _named_files(cursor: Any) -> set[str]:
    names, quote = set(), connection.ops.quote_name
    for model in set(apps.get_models()) - {SpentFile}:
        for field in model._meta.concrete_fields:
            is_name = field.column in FILE_COLUMNS and isinstance(field, CharField)
            if is_name and _has_column(model._meta.db_table, field.column):
                cursor.execute(f"SELECT {quote(field.column)} FROM {quote(model._meta.db_table)}")
                names |= {name for (name,) in cursor.fetchall() if name}
    return names


def _has_column(table: str, column: str) -> bool:
    """A backup may be taken before an upgrade's migrations have run."""
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, table)
    return any(each.name == column for each in columns)


def _run(program: str, *options: str) -> None:
    """Run a PostgreSQL tool with the address and password that Django would give psql."""
    psql, secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [program, *psql[1:-1], f"--dbname={psql[-1]}", "--no-password", *options]
    try:
        done = subprocess.run(command, env=os.environ | (secrets or {}), capture_output=True)
    except FileNotFoundError:
        raise PlatformError(
            f"{program} is missing: install PostgreSQL's client programs."
        ) from None
    if done.returncode:
        raise PlatformError(done.stderr.decode(errors="replace").strip())

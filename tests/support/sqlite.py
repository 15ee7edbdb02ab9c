"""The migrations run once, and each worker's database starts as a copy of the result."""

import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import TransactionTestCase

from tests.support.once import migrated_once
from tests.support.postgres import connected_to


@pytest.fixture(scope="session")
def migrated_sqlite(pytestconfig, django_db_blocker):
    def migrate(path):
        with django_db_blocker.unblock(), connected_to(f"sqlite:///{path}"):
            call_command("migrate", verbosity=0)

    return migrated_once(pytestconfig, "sqlite", migrate)


@pytest.fixture(scope="session")
def django_db_keepdb():
    return True


@pytest.fixture(scope="session")
def django_db_modify_db_settings(migrated_sqlite, tmp_path_factory):
    """A file, since in memory a live server's read fails while the test is writing."""
    own = tmp_path_factory.mktemp("sqlite") / "tests.sqlite3"
    settings.DATABASES["default"]["TEST"]["NAME"] = str(shutil.copy(migrated_sqlite, own))

    # After a test that commits, Django's flush would keep the cache's table and lose the rows
    # that migrations wrote, so later tests would depend on which ran before them.
    def copy_again(_):
        connection.ensure_connection()
        with closing(sqlite3.connect(migrated_sqlite)) as migrated:
            migrated.backup(connection.connection)

    with mock.patch.object(TransactionTestCase, "_fixture_teardown", copy_again):
        yield
